package puzzle

import (
	"net/url"
	"strings"
)

// maxLinkLength bounds a link, which is repeated in each span that it covers.
const maxLinkLength = 2048

// Span is a stretch of a clue or of the notes in one style. Text is plain, and
// "\n" in it is a line break.
type Span struct {
	Text string `json:"text"`
	Style
}

// Style is how a [Span] is shown. The zero Style is plain text.
type Style struct {
	Italic    bool `json:"italic,omitempty"`
	Bold      bool `json:"bold,omitempty"`
	Underline bool `json:"underline,omitempty"`
	Strike    bool `json:"strike,omitempty"`
	Code      bool `json:"code,omitempty"`
	Sub       bool `json:"sub,omitempty"`
	Sup       bool `json:"sup,omitempty"`
	// Spoiler is text to hide until the reader asks for it. One spoiler may
	// be several neighbouring spans.
	Spoiler bool `json:"spoiler,omitempty"`
	// Link is an http or https address.
	Link string `json:"link,omitempty"`
}

// WithTag returns s with the style that an HTML element, named in lower case,
// gives its content. Other elements leave s as it is.
func (s Style) WithTag(tag string) Style {
	switch tag {
	case "i", "em", "cite":
		s.Italic = true
	case "b", "strong", "h1", "h2", "h3", "h4", "h5", "h6":
		s.Bold = true
	case "u", "ins":
		s.Underline = true
	case "s", "del", "strike":
		s.Strike = true
	case "code", "tt":
		s.Code = true
	case "sub":
		s.Sub = true
	case "sup":
		s.Sup = true
	}
	return s
}

// WithLink returns s as a link to address, or as no link unless that is http or https.
func (s Style) WithLink(address string) Style {
	s.Link = ""
	if isWebLink(address) {
		s.Link = address
	}
	return s
}

func isWebLink(address string) bool {
	if len(address) > maxLinkLength {
		return false
	}
	link, err := url.Parse(address)
	if err != nil {
		return false
	}
	return (link.Scheme == "http" || link.Scheme == "https") && link.Host != ""
}

func hasBadLink(span Span) bool { return span.Link != "" && !isWebLink(span.Link) }

// Spans returns the clue as it is to be drawn, whether or not it has markup.
func (c Clue) Spans() []Span { return spansOf(c.Text, c.Markup) }

// SetSpans sets Text and Markup.
func (c *Clue) SetSpans(spans []Span) {
	if c != nil {
		c.Text, c.Markup = textAndMarkup(spans)
	}
}

// NotesSpans returns the notes as they are to be drawn, whether or not they have markup.
func (p *Puzzle) NotesSpans() []Span {
	if p == nil {
		return nil
	}
	return spansOf(p.Notes, p.NotesMarkup)
}

// SetNotesSpans sets Notes and NotesMarkup.
func (p *Puzzle) SetNotesSpans(spans []Span) {
	if p != nil {
		p.Notes, p.NotesMarkup = textAndMarkup(spans)
	}
}

// spansOf passes over markup that was left behind when a caller changed the text.
func spansOf(text string, markup []Span) []Span {
	if plainText(markup) != text {
		return merged([]Span{{Text: text}})
	}
	return merged(markup)
}

func textAndMarkup(spans []Span) (string, []Span) {
	spans = merged(spans)
	if len(spans) == 1 && spans[0].Style == (Style{}) {
		return spans[0].Text, nil
	}
	return plainText(spans), spans
}

func plainText(spans []Span) string {
	var text strings.Builder
	for _, span := range spans {
		text.WriteString(span.Text)
	}
	return text.String()
}

// merged drops empty spans, and joins neighbours of one style.
func merged(spans []Span) []Span {
	var joined []Span
	for len(spans) > 0 {
		style := spans[0].Style
		end := 1
		for end < len(spans) && (spans[end].Style == style || spans[end].Text == "") {
			end++
		}
		text := plainText(spans[:end])
		if text != "" {
			joined = append(joined, Span{Text: text, Style: style})
		}
		spans = spans[end:]
	}
	return joined
}
