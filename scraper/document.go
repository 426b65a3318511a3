package scraper

import (
	"bytes"
	"fmt"
	"regexp"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// maxTags is ten times what the page of a 25×25 puzzle has.
	maxTags = 100_000
	// maxDepth is the deepest that the elements which we keep may nest.
	maxDepth = 512
)

// document is a page of a size that we can afford to read.
type document struct {
	source []byte
}

func parseHTML(page []byte) (document, error) {
	if bytes.Count(page, []byte("<")) > maxTags {
		return document{}, fmt.Errorf("expected at most %d tags, found more", maxTags)
	}
	return document{source: page}, nil
}

var titleElement = regexp.MustCompile(`<title[^>]*>([^<]*)`)

// title tells a notice or a firewall's challenge from the page that was expected.
func (d document) title() string {
	match := titleElement.FindSubmatch(d.source)
	if match == nil {
		return ""
	}
	return html.UnescapeString(string(match[1]))
}

// keptTags are the elements that we read, each with the attribute that we read of it.
var keptTags = map[atom.Atom]string{
	atom.Div: cardAttribute,
	atom.A:   "href",
	atom.H3:  "",
	atom.H4:  "",
	atom.P:   "",
}

// outline builds a tree of the kept elements and their text. A full HTML parser
// copies each unclosed <b> or <i> into every later paragraph, so it can be made
// to use gigabytes.
func outline(markup []byte) (*goquery.Document, error) {
	root := &html.Node{Type: html.DocumentNode}
	tree := treeBuilder{open: []*html.Node{root}}
	tokens := html.NewTokenizer(bytes.NewReader(withoutIcons(markup)))
	for len(tree.open) <= maxDepth {
		switch tokens.Next() {
		case html.ErrorToken:
			return goquery.NewDocumentFromNode(root), nil
		case html.StartTagToken, html.SelfClosingTagToken:
			tree.start(tokens)
		case html.EndTagToken:
			tree.end(tokens)
		case html.TextToken:
			tree.add(&html.Node{Type: html.TextNode, Data: string(tokens.Text())})
		}
	}
	return nil, fmt.Errorf("expected elements at most %d deep, found deeper ones", maxDepth)
}

// treeBuilder holds the elements that are open, from the root inwards.
type treeBuilder struct {
	open []*html.Node
}

func (b *treeBuilder) add(node *html.Node) { b.open[len(b.open)-1].AppendChild(node) }

func (b *treeBuilder) start(tokens *html.Tokenizer) {
	name, _ := tokens.TagName()
	tag := atom.Lookup(name)
	if tag == atom.Script || tag == atom.Style {
		tokens.Next() // its content is not text that a reader sees
		return
	}
	attribute, isKept := keptTags[tag]
	if !isKept {
		return
	}
	element := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
	if attribute != "" {
		element.Attr = findAttribute(tokens, attribute)
	}
	b.add(element)
	b.open = append(b.open, element)
}

// end closes the innermost element with the tag's name, and all within it.
func (b *treeBuilder) end(tokens *html.Tokenizer) {
	name, _ := tokens.TagName()
	tag := atom.Lookup(name)
	for depth := len(b.open) - 1; depth > 0; depth-- {
		if b.open[depth].DataAtom == tag {
			b.open = b.open[:depth]
			return
		}
	}
}

// findAttribute returns the current tag's attribute of that name, or none.
func findAttribute(tokens *html.Tokenizer, name string) []html.Attribute {
	for {
		key, value, more := tokens.TagAttr()
		if string(key) == name {
			return []html.Attribute{{Key: name, Val: string(value)}}
		}
		if !more {
			return nil
		}
	}
}

// withoutIcons drops the inline SVG, which is half of a listing.
func withoutIcons(markup []byte) []byte {
	var kept []byte
	for {
		before, icon, _ := bytes.Cut(markup, []byte("<svg"))
		_, after, isClosed := bytes.Cut(icon, []byte("</svg>"))
		if !isClosed {
			return append(kept, markup...)
		}
		kept = append(kept, before...)
		markup = after
	}
}
