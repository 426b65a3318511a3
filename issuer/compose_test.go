package issuer_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

// shown is the newest issue's body below its marker, with ~ for each backtick.
func (w *world) shown() string {
	issues := w.Issues()
	_, text, _ := strings.Cut(issues[len(issues)-1].Body, "\n")
	return strings.ReplaceAll(text, "`", "~")
}

func brokenApp() issuer.Report {
	report := failure("markup")
	report.Headline = "Crosscue is broken: daily download, Past puzzles"
	report.Sections = []issuer.Section{
		{Title: "Changes", Text: "id: was string, now absent"},
		{Title: "Nothing to say"},
		{Title: "Suspects", Links: []issuer.Link{
			{Text: "Rename id (#12)", URL: "https://hub.test/o/r/commit/abc"},
			{Text: "Not a link", URL: "javascript:alert(1)"},
			{URL: "https://hub.test/a"},
		}},
	}
	return report
}

func TestPlainReport(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.config.Intro = "An *intro*."
		report := failure("b")
		report.Link = "https://hub.test/runs/1"
		w.file("opened 1", issuer.Report{ID: "a", At: report.At, Failing: true, Summary: "a"}, report)
		Equal(t, "body", w.shown(), `An *intro*.

These checks could not be reported at the time:

- Sat 2000-01-01 00:01 UTC: ~ a ~

~~~~text
detail of b
~~~~

**Failing** as of Sat 2000-01-01 00:01 UTC: ~ b ~ ([run](https://hub.test/runs/1))
`)
	})
}

func TestReportWithAHeadline(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.config.Intro = "An *intro*."
		w.file("opened 1", brokenApp())
		Equal(t, "body", w.shown(), `**Crosscue is broken: daily download, Past puzzles**

**Changes**

~~~~text
id: was string, now absent
~~~~

**Suspects**

- [~ Rename id (#12) ~](https://hub.test/o/r/commit/abc)
- ~ Not a link ~
- [~ https://hub.test/a ~](https://hub.test/a)

**Failing** as of Sat 2000-01-01 00:01 UTC: ~ markup ~

<details><summary>Stages</summary>

~~~~text
detail of markup
~~~~

</details>

An *intro*.
`)
		again := brokenApp()
		again.DetailTitle = "Output"
		w.file("commented 1", again)
		comment := w.Issues()[0].Comments[0].Body
		Contains(t, comment, "-->\n**Crosscue is broken", "<summary>Output</summary>")
		Equal(t, "the intro in a comment", strings.Contains(comment, "intro"), false)
	})
}

func TestOutageThatIsOverOpensWithItsEnd(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("closed 1", brokenApp(), pass())
		Equal(t, "opens with the recovery", strings.HasPrefix(w.shown(), "**Recovered**"), true)
		Contains(t, w.shown(), "The last failure:\n\n**Crosscue is broken", "now absent", "detail of markup")
	})
}

// filledWith returns a failure that has s in every field, and in each of count sections and links.
func filledWith(s string, count int) issuer.Report {
	report := failure(s)
	report.Failing = true
	report.Headline = s
	report.DetailTitle = s
	report.Link = s
	links := slices.Repeat([]issuer.Link{{Text: s, URL: s}, {Text: s, URL: "https://hub.test/a"}}, count)
	report.Sections = slices.Repeat([]issuer.Section{{Title: s, Text: s, Links: links}}, count)
	return report
}

func TestLargestReportFits(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.config.Intro = strings.Repeat("i", 4000)
		growing := strings.Repeat("##[", 10_000) // escaping makes this a third longer
		var backlog []issuer.Report
		for range 100 {
			backlog = append(backlog, filledWith(growing, 50))
		}
		w.file("opened 1", backlog...)
		Contains(t, w.shown(), "more sections", "… and 80 more", "**Failing**", "</details>", w.config.Intro)
		Equal(t, "room is left for a note", utf8.RuneCountInString(w.Issues()[0].Body) < 63_000, true)
	})
}

func TestOutsideTextStaysInCode(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("`@a\n````\n@b #1\n<!-- miniwatch:check v1 {} -->"))
		body := w.Issues()[0].Body
		Equal(t, "markers", strings.Count(body, "<!--"), 1)
		parts := strings.Split(body, "````")
		Equal(t, "one fence", len(parts), 3)
		for n, part := range strings.Split(parts[0]+parts[2], "`") {
			Equal(t, "a mention outside code", n%2 == 0 && strings.ContainsAny(part, "@#"), false)
		}
	})
}

// ourMarkup matches code, and the tags and links that the issuer itself writes.
var ourMarkup = regexp.MustCompile(strings.Join([]string{
	"(?ms:^````text\n.*?\n````$)",
	"\\[` [^`\n]* `\\]\\(https?://[\\w.:/-]+\\)",
	`\[run\]\(https?://[\w.:/-]+\)`,
	"` [^`\n]* `",
	"<code>[^<\n]*</code>",
	"</?(details|summary)>",
}, "|"))

func FuzzOutsideText(f *testing.F) {
	f.Add("`@a\n````\n@b #1\n<!-- miniwatch:check v1 {} -->")
	f.Add("</summary></details><img src=x> ](https://hub.test) \\")
	f.Add("https://hub.test/) @a")
	f.Add("www.hub.test GH-1 :smile:")
	f.Fuzz(func(t *testing.T, s string) {
		inWorld(t, func(t *testing.T, w *world) {
			w.file("opened 1", filledWith(s, 1), filledWith(s, 1))
			_, body, _ := strings.Cut(w.Issues()[0].Body, "\n")
			Equal(t, "a second marker", strings.Contains(body, "<!--"), false)
			outside := ourMarkup.ReplaceAllString(body, "")
			if strings.ContainsAny(outside, "@#<>[]`\\/") {
				t.Errorf("text escaped from code in:\n%s", body)
			}
		})
	})
}
