package issuer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// These keep a body under GitHub's 65,536 characters, even where escaping
// makes outside text a third longer.
const (
	maxIntro       = 4_000
	maxDetail      = 12_000
	maxSectionText = 4_000
	maxSections    = 24_000 // of all sections, as they are written
	maxLinks       = 20     // in a section
	maxListed      = 60     // earlier checks
)

// compose writes reports as one text that ends in the state of the last. Of the
// failures among them, the last is told in full and the others are listed.
func compose(intro string, reports []Report) string {
	last := reports[len(reports)-1]
	earlier := earlierChecks(reports[:len(reports)-1])
	failure, hasFailure := lastFailure(reports)
	if intro != "" {
		intro += "\n\n"
	}

	var parts []string
	switch {
	case !hasFailure && last.Headline == "":
		parts = []string{intro, earlier, sections(last), status(last)}
	case !hasFailure:
		parts = []string{headline(last), sections(last), status(last), earlier, intro}
	case failure.Headline == "" && last.Headline == "":
		parts = []string{intro, earlier, sections(failure), detail(failure), status(last)}
	case last.Failing:
		parts = []string{headline(last), sections(last), status(last), earlier, detail(last), intro}
	default:
		// The outage is over, so its headline must not come first.
		outage := "The last failure:\n\n" + headline(failure) + sections(failure) + detail(failure)
		parts = []string{headline(last), status(last), earlier, outage, intro}
	}
	return strings.TrimRight(strings.Join(parts, ""), "\n") + "\n"
}

func lastFailure(reports []Report) (Report, bool) {
	for _, report := range slices.Backward(reports) {
		if report.Failing {
			return report, true
		}
	}
	return Report{}, false
}

func headline(report Report) string {
	if report.Headline == "" {
		return ""
	}
	return bold(report.Headline)
}

func status(report Report) string {
	state := "Recovered"
	if report.Failing {
		state = "Failing"
	}
	line := fmt.Sprintf("**%s** as of %s: %s", state, text.Stamp(report.At), code(report.Summary))
	if isPlainURL(report.Link) {
		line += " ([run](" + report.Link + "))"
	}
	return line + "\n\n"
}

func detail(report Report) string {
	fenced := text.Fence(text.Clip(report.Detail, maxDetail))
	switch {
	case report.Headline == "":
		return fenced + "\n"
	case report.Detail == "":
		return ""
	}
	return folded(cmp.Or(report.DetailTitle, "Stages"), fenced)
}

// sections writes as many of a report's sections as fit.
func sections(report Report) string {
	var all strings.Builder
	room := maxSections
	for n, section := range report.Sections {
		written := section.markdown()
		room -= utf8.RuneCountInString(written)
		if room < 0 {
			fmt.Fprintf(&all, "… and %s\n\n", text.Count(len(report.Sections)-n, "more section"))
			break
		}
		all.WriteString(written)
	}
	return all.String()
}

func (s Section) markdown() string {
	var content string
	if s.Text != "" {
		content = text.Fence(text.Clip(s.Text, maxSectionText)) + "\n"
	}
	content += linkList(s.Links)
	if content == "" || s.Title == "" {
		return content
	}
	return bold(s.Title) + content
}

func linkList(links []Link) string {
	if len(links) == 0 {
		return ""
	}
	var list strings.Builder
	for _, link := range links[:min(len(links), maxLinks)] {
		list.WriteString(listItem(link))
	}
	if len(links) > maxLinks {
		list.WriteString(leftOut(len(links) - maxLinks))
	}
	return list.String() + "\n"
}

// earlierChecks lists a backlog. A long one keeps its first check and its latest.
func earlierChecks(reports []Report) string {
	if len(reports) == 0 {
		return ""
	}
	var list strings.Builder
	list.WriteString("These checks could not be reported at the time:\n\n")
	list.WriteString(checkItem(reports[0]))
	rest := reports[1:]
	if len(reports) > maxListed {
		skipped := len(reports) - maxListed
		list.WriteString(leftOut(skipped))
		rest = rest[skipped:]
	}
	for _, report := range rest {
		list.WriteString(checkItem(report))
	}
	return list.String() + "\n"
}

func checkItem(report Report) string {
	return "- " + text.Stamp(report.At) + ": " + code(report.Summary) + "\n"
}

func leftOut(count int) string { return fmt.Sprintf("- … and %d more\n", count) }
