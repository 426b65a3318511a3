package scraper

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// maxTags is ten times what the page of a 25×25 puzzle has.
const maxTags = 100_000

// readTags are the elements that we read, each with the attribute that we read of it.
var readTags = map[atom.Atom]string{atom.Div: cardAttribute, atom.A: "href", atom.H3: "", atom.H4: "", atom.P: "", atom.Title: ""}

// document is a page, cut down to the elements that we read.
type document struct {
	*goquery.Document
	data   []byte // of script#__NEXT_DATA__, if there is one
	source []byte
}

// parseHTML builds a tree of only a few plain elements. An HTML parser copies
// each unclosed <b> or <i> into every later paragraph, so given a whole page it
// can be made to use gigabytes.
func parseHTML(page []byte) (doc document, err error) {
	doc.source = withoutIcons(page)
	var kept bytes.Buffer
	tokens, inside, id := html.NewTokenizer(bytes.NewReader(doc.source)), atom.Atom(0), ""
	for tags := 0; tags <= maxTags; {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			if doc.Document, err = goquery.NewDocumentFromReader(&kept); err != nil {
				return doc, fmt.Errorf("expected an HTML page, found: %w", err)
			}
			return doc, nil
		case html.StartTagToken, html.EndTagToken, html.SelfClosingTagToken:
			tags++
			inside, id = copyTag(&kept, tokens, kind == html.EndTagToken)
		case html.TextToken:
			if inside == atom.Script && id == "__NEXT_DATA__" && doc.data == nil {
				doc.data = bytes.Clone(tokens.Raw())
			} else if inside != atom.Script && inside != atom.Style {
				kept.Write(bytes.ReplaceAll(tokens.Raw(), []byte("<"), []byte("&lt;")))
			}
		}
	}
	return doc, fmt.Errorf("expected at most %d tags, found more", maxTags)
}

// copyTag writes the current tag if it is one that we read, and returns the element that it opens.
func copyTag(kept *bytes.Buffer, tokens *html.Tokenizer, closing bool) (opened atom.Atom, id string) {
	name, _ := tokens.TagName()
	tag := atom.Lookup(name)
	switch key, isRead := readTags[tag]; {
	case closing && isRead:
		kept.WriteString("</" + tag.String() + ">")
	case closing:
	case tag == atom.Script:
		if id, ok := attribute(tokens, "id"); ok {
			return tag, id
		}
		return tag, ""
	case isRead:
		kept.WriteString("<" + tag.String())
		if value, ok := attribute(tokens, key); ok {
			kept.WriteString(" " + key + `="` + html.EscapeString(value) + `"`)
		}
		kept.WriteByte('>')
	default:
		return tag, ""
	}
	return 0, ""
}

func attribute(tokens *html.Tokenizer, name string) (string, bool) {
	for {
		if key, value, more := tokens.TagAttr(); string(key) == name || !more {
			return string(value), name != "" && string(key) == name
		}
	}
}

// withoutIcons drops the inline SVG, which is half of a page, and would crowd
// the cards out of a report.
func withoutIcons(page []byte) []byte {
	kept := make([]byte, 0, len(page))
	for {
		before, icon, _ := bytes.Cut(page, []byte("<svg"))
		_, after, closed := bytes.Cut(icon, []byte("</svg>"))
		if !closed || bytes.Contains(before, []byte("__NEXT_DATA__")) { // data is never touched
			return append(kept, page...)
		}
		kept, page = append(kept, before...), after
	}
}

// The rest describes what was found, for whoever must mend the parser from a report.

func excerpt(source []byte) string {
	return text.Clip(text.Line(string(source[:min(len(source), 4000)])), 700)
}

func (d document) describe() string {
	return fmt.Sprintf("a page titled %.80q with %d scripts and %d puzzle links, whose text begins %.160q",
		d.Find("title").First().Text(), bytes.Count(d.source, []byte("<script")), bytes.Count(d.source, []byte("/crosswords/")),
		strings.Join(strings.Fields(text.Clip(d.Find("body").Text(), 1000)), " "))
}

// around returns the markup from the tag before the first link to a puzzle whose id starts so.
func (d document) around(id string) string {
	at := bytes.Index(d.source, []byte("/crosswords/"+id))
	if at < 0 {
		return "no puzzle link"
	}
	for range 2 {
		at = max(bytes.LastIndexByte(d.source[:at], '<'), 0)
	}
	return excerpt(d.source[at:])
}
