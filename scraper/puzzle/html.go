package puzzle

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// maxNesting is how many open elements style a text. Deeper ones are passed over.
const maxNesting = 32

// lineBreak has a newline for the apps that strip tags, which would join the lines.
const lineBreak = "<br>\n"

var escapeHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", lineBreak).Replace

// toHTML writes spans for the fields of an ipuz file that hold HTML.
func toHTML(spans []Span) string {
	hasMarks := strings.Contains(markedText(spans), spoilerMark)
	return markSpoilers(spans, func(span Span) string {
		content := escapeHTML(span.Text)
		if hasMarks {
			// A bar of the text's own must not be read as half of a mark.
			content = strings.ReplaceAll(content, "|", "<span>|</span>")
		}
		hasEdgeSpace := startsWithSpace(content) || endsInSpace(content)
		if span.Spoiler && hasEdgeSpace {
			content = "<span>" + content + "</span>" // a mark next to a space is no mark
		}
		return withTags(content, span.Style)
	})
}

func withTags(content string, style Style) string {
	for _, tag := range []string{"sup", "sub", "code", "s", "u", "i", "b"} {
		hasStyle := style.WithTag(tag) == style
		if hasStyle {
			content = "<" + tag + ">" + content + "</" + tag + ">"
		}
	}
	if style.Link != "" {
		content = `<a href="` + html.EscapeString(style.Link) + `">` + content + "</a>"
	}
	return content
}

// fromHTML reads an HTML field. Many programs do not escape their text, so
// what only looks like a tag, such as <grin>, is kept as it is written.
func fromHTML(source string) []Span {
	if !strings.Contains(source, "<") {
		return []Span{{Text: html.UnescapeString(source)}}
	}
	var reader htmlReader
	tokens := html.NewTokenizer(strings.NewReader(source))
	for {
		kind := tokens.Next()
		written := string(tokens.Raw())
		tokens.NextIsNotRawText() // <script> and <title> are text, like any other unknown tag
		switch kind {
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			reader.readTag(tokens.Token(), written)
		default:
			reader.addText(html.UnescapeString(written))
		}
		if kind == html.ErrorToken {
			return reader.spans
		}
	}
}

type htmlReader struct {
	spans []Span
	open  []openElement
	// afterBreak is set by <br>, since a newline that follows it is the same break.
	afterBreak bool
	// blockEdge is set where a paragraph starts or ends, and breaks the line if more text follows.
	blockEdge bool
}

type openElement struct {
	tag   string
	style Style
}

func (r *htmlReader) readTag(token html.Token, written string) {
	tag := token.Data
	switch {
	case tag == "br":
		r.afterBreak = false
		r.addText("\n")
		r.afterBreak = true
	case tag == "img":
		r.addText(imageText(token))
	case !isBlockTag(tag) && !isInlineTag(tag):
		r.addText(html.UnescapeString(written))
	case token.Type == html.StartTagToken:
		r.openElement(token)
	case token.Type == html.EndTagToken:
		r.closeElement(tag)
	}
	if isBlockTag(tag) {
		r.blockEdge = true
	}
}

func isBlockTag(tag string) bool {
	switch tag {
	case "p", "div", "blockquote", "ul", "ol", "li", "hr", "h1", "h2", "h3", "h4", "h5", "h6":
		return true
	}
	return false
}

func isInlineTag(tag string) bool {
	switch tag {
	case "a", "span", "font", "big", "small":
		return true
	}
	return Style{}.WithTag(tag) != Style{}
}

func (r *htmlReader) openElement(token html.Token) {
	style := r.style().WithTag(token.Data)
	if token.Data == "a" {
		style = style.WithLink(attribute(token, "href"))
	}
	if style != (Style{}) && len(r.open) < maxNesting {
		r.open = append(r.open, openElement{tag: token.Data, style: style})
	}
}

// closeElement also closes whatever was left open inside the element.
func (r *htmlReader) closeElement(tag string) {
	for i, element := range slices.Backward(r.open) {
		if element.tag == tag {
			r.open = r.open[:i]
			return
		}
	}
}

func (r *htmlReader) style() Style {
	if len(r.open) == 0 {
		return Style{}
	}
	return r.open[len(r.open)-1].style
}

func (r *htmlReader) addText(text string) {
	if r.afterBreak {
		text = withoutLeadingNewline(text)
		r.afterBreak = false
	}
	if r.blockEdge {
		text = strings.TrimLeft(text, " \r\n")
	}
	if text == "" {
		return
	}
	if r.blockEdge && len(r.spans) > 0 {
		r.spans = append(r.spans, Span{Text: "\n"})
	}
	r.blockEdge = false
	r.spans = append(r.spans, Span{Text: text, Style: r.style()})
}

func withoutLeadingNewline(text string) string {
	if rest, ok := strings.CutPrefix(text, "\r\n"); ok {
		return rest
	}
	return strings.TrimPrefix(text, "\n")
}

func imageText(token html.Token) string {
	if alt := attribute(token, "alt"); alt != "" {
		return alt
	}
	return "[image]"
}

func attribute(token html.Token, name string) string {
	for _, attr := range token.Attr {
		if attr.Key == name {
			return attr.Val
		}
	}
	return ""
}
