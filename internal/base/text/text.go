// Package text keeps outside text from acting as anything but text.
package text

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// actionsCommand starts a GitHub Actions command anywhere in a log line.
const actionsCommand = "##["

// Line makes s safe to print within one line of a terminal or a CI log.
func Line(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case steersTerminal(r):
			return unicode.ReplacementChar
		}
		return r
	}, s)
	if strings.HasPrefix(strings.TrimLeft(s, " "), "::") {
		s = strings.Replace(s, "::", ": :", 1)
	}
	return strings.ReplaceAll(s, actionsCommand, "## [")
}

// Lines is [Line] for text whose line breaks matter.
func Lines(s string) string {
	lines := strings.Split(strings.ReplaceAll(s, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Line(line)
	}
	return strings.Join(lines, "\n")
}

// JSON escapes what encoding/json leaves able to steer a terminal or a CI log.
// The document decodes to the same values.
func JSON(doc []byte) []byte {
	safe := make([]byte, 0, len(doc))
	for _, r := range strings.ReplaceAll(string(doc), actionsCommand, `##\u005b`) {
		switch {
		case r < unicode.MaxASCII:
			safe = append(safe, byte(r))
		case steersTerminal(r):
			safe = fmt.Appendf(safe, `\u%04x`, r)
		default:
			safe = append(safe, string(r)...)
		}
	}
	return safe
}

func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// Clip shortens s to at most limit characters, ending in "…" if it was cut.
func Clip(s string, limit int) string {
	count, cut := 0, 0
	for i := range s {
		count++
		if count == limit {
			cut = i // where the last character that fits begins
		}
		if count > limit {
			return s[:cut] + "…"
		}
	}
	return s
}

// Fence returns s as a Markdown code block that s cannot end, so that nothing
// in it mentions a person, links an issue or opens an HTML comment.
func Fence(s string) string {
	s = strings.NewReplacer("<!--", "<! --", "```", "`` `").Replace(Lines(s))
	// The replacement leaves no run longer than three backticks.
	return "````text\n" + s + "\n````\n"
}

// Decode reads a text file as UTF-8, or as its byte order mark says.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, xunicode.BOMOverride(transform.Nop))
}

// Count returns "1 run" or "2 runs".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
