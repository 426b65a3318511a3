package issuer

import (
	"cmp"
	"html"
	"regexp"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// The most characters of one line of outside text, and of an address.
const (
	maxLine = 150
	maxURL  = 500
)

var (
	// plainWords matches text in which neither Markdown nor GitHub finds any meaning.
	plainWords = regexp.MustCompile(`^[\pL\pN']+([,.:;]? [\pL\pN']+)*$`)
	plainURL   = regexp.MustCompile(`^https?://[\w.:/-]+$`)
	// codeEscaper keeps text from ending its code span or holding a marker.
	codeEscaper = strings.NewReplacer("`", "'", "<!--", "<! --")
)

func oneLine(s string) string { return text.Line(text.Clip(s, maxLine)) }

// code returns s as a code span, in which GitHub mentions nobody and links nothing.
func code(s string) string { return "` " + codeEscaper.Replace(oneLine(s)) + " `" }

// bold returns s as a paragraph in bold. Anything but plain words is code as well.
func bold(s string) string {
	shown := oneLine(s)
	if !plainWords.MatchString(shown) {
		shown = code(s)
	}
	return "**" + shown + "**\n\n"
}

func isPlainURL(url string) bool { return len(url) <= maxURL && plainURL.MatchString(url) }

// listItem returns link as a line of a list.
func listItem(link Link) string {
	label := code(cmp.Or(link.Text, link.URL))
	if !isPlainURL(link.URL) {
		return "- " + label + "\n"
	}
	return "- [" + label + "](" + link.URL + ")\n"
}

// folded returns Markdown that is hidden until its title is clicked.
func folded(title, markdown string) string {
	title = oneLine(title)
	if !plainWords.MatchString(title) { // the title is read as HTML, where backticks do nothing
		title = "<code>" + html.EscapeString(title) + "</code>"
	}
	return "<details><summary>" + title + "</summary>\n\n" + markdown + "\n</details>\n\n"
}
