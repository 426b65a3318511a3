package scraper

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// markdownNode is a node of the HTML tree that Crosshare renders a clue or a note to.
// A line break or a new paragraph always comes with a "\n" in a text node.
type markdownNode struct {
	Type       string         `json:"type"`
	Tag        string         `json:"tagName"`
	Value      string         `json:"value"`
	Children   []markdownNode `json:"children"`
	Properties struct {
		Alt     string          `json:"alt"`
		Href    string          `json:"href"`
		Source  string          `json:"src"`
		Classes json.RawMessage `json:"className"` // a string, or a list of them
	} `json:"properties"`
}

func (n *markdownNode) spans() []puzzle.Span { return n.appendSpans(nil, puzzle.Style{}) }

func (n *markdownNode) appendSpans(spans []puzzle.Span, outer puzzle.Style) []puzzle.Span {
	style := n.style(outer)
	switch {
	case n.Type == "text":
		spans = append(spans, puzzle.Span{Text: n.Value, Style: style})
	case n.Tag == "img":
		spans = append(spans, puzzle.Span{Text: n.Properties.Alt, Style: style})
	}
	for i := range n.Children {
		spans = n.Children[i].appendSpans(spans, style)
	}
	return spans
}

func (n *markdownNode) style(outer puzzle.Style) puzzle.Style {
	style := outer.WithTag(n.Tag)
	if n.hasClass("spoiler") {
		style.Spoiler = true
	}
	switch {
	case n.Tag == "a":
		return style.WithLink(onCrosshare(n.Properties.Href))
	case n.Tag == "img" && !n.hasClass("twemoji") && style.Link == "":
		// An emoji is its own description. Any other picture can only be linked to.
		return style.WithLink(onCrosshare(n.Properties.Source))
	}
	return style
}

func (n *markdownNode) hasClass(name string) bool {
	return bytes.Contains(n.Properties.Classes, []byte(`"`+name+`"`))
}

// onCrosshare completes a link within the site, such as the "/name" of a mention.
func onCrosshare(link string) string {
	switch {
	case strings.HasPrefix(link, "//"):
		return "https:" + link
	case strings.HasPrefix(link, "/"):
		return DefaultURL + link
	}
	return link
}
