package puzzle

import "strings"

// spoilerMark surrounds a spoiler in a file, since no format can hide one.
// Crosshare's export does the same.
const spoilerMark = "||"

// markSpoilers writes each span with write, and puts marks around the spoilers.
func markSpoilers(spans []Span, write func(Span) string) string {
	var text strings.Builder
	inSpoiler := false
	for _, span := range spans {
		if span.Spoiler != inSpoiler {
			text.WriteString(spoilerMark)
			inSpoiler = span.Spoiler
		}
		text.WriteString(write(span))
	}
	if inSpoiler {
		text.WriteString(spoilerMark)
	}
	return text.String()
}

// findSpoilers turns what lies between two marks into a spoiler. As in Markdown,
// the marks must touch the text that they enclose, so "a || b || c" has none.
func findSpoilers(spans []Span) []Span {
	const none = -1
	var pieces []Span
	opening := none // the piece that is an unmatched opening mark
	for _, span := range spans {
		parts := strings.Split(span.Text, spoilerMark)
		pieces = append(pieces, Span{Text: parts[0], Style: span.Style})
		for i, after := range parts[1:] {
			before := parts[i]
			if opening != none && !endsInSpace(before) {
				hide(pieces[opening:])
				opening = none
			} else {
				if !startsWithSpace(after) {
					opening = len(pieces)
				}
				pieces = append(pieces, Span{Text: spoilerMark, Style: span.Style})
			}
			pieces = append(pieces, Span{Text: after, Style: span.Style})
		}
	}
	return merged(pieces)
}

// hide makes a spoiler of the pieces, the first of which is its opening mark.
func hide(pieces []Span) {
	mark := &pieces[0]
	content := pieces[1:]
	if plainText(content) == "" {
		mark.Text += spoilerMark // four bars in a row hide nothing, and stay
		return
	}
	mark.Text = ""
	for i := range content {
		content[i].Spoiler = true
	}
}

func startsWithSpace(s string) bool { return strings.HasPrefix(s, " ") }

func endsInSpace(s string) bool { return strings.HasSuffix(s, " ") }

// markedText returns the plain text of spans, with marks around the spoilers.
func markedText(spans []Span) string {
	return markSpoilers(spans, func(span Span) string { return span.Text })
}
