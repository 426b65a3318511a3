package canary

import (
	"strings"
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func oneAnswer(clue string) *puzzle.Puzzle {
	p := &puzzle.Puzzle{Width: 2, Height: 1, Rows: [][]string{{"QZ", "XJ"}}}
	return Must(p, p.SetClues(map[int]string{1: clue}, nil))
}

func TestRenderedMarkdownAgreesWithItsSource(t *testing.T) {
	t.Parallel()
	for typed, shown := range map[string]string{
		"Grade &#65;":                     "Grade A",
		"Agent &#x30;&#48;&#55;":          "Agent 007",
		"Caf&eacute; by a &fjlig;ord":     "Café by a fjord",
		"`&amp;` is &amp;, &#66;":         "&amp; is &, B",
		"&amp;#65; stays":                 "&#65; stays",
		"Pet[^1]\n\n[^1]: A cat":          "Pet1\nFootnotes\n\n\nA cat ↩\n\n\n",
		"[^n]: First\n\nThen[^n] too[^n]": "Then1 too1\nFootnotes\nFirst ↩ ↩2",
		"Pet[^\\]]\n\n[^\\]]: Cat":        "Pet1\nFootnotes\nCat ↩",
		"**A** [link](https://site.test)": "A link",
	} {
		if err := compare(oneAnswer(shown), oneAnswer(typed)); err != nil {
			t.Errorf("%q shown as %q: %v", typed, shown, err)
		}
	}
}

func TestOtherCluesDisagree(t *testing.T) {
	t.Parallel()
	for typed, shown := range map[string]string{
		"":                       "Pet",
		"Pe":                     "Pet",
		"Grade &#66;":            "Grade A",
		"Salt &amp; caf":         "Salt & café",
		"Cat or dog":             "dog or Cat",
		"Pet[^1]\n\n[^1]: A cat": "Quiz1\nFootnotes\nA cat ↩",
	} {
		Fails(t, compare(oneAnswer(shown), oneAnswer(typed)), "clue 1 across")
	}
}

func TestDifferencesSayWhereAndQuoteNothing(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*puzzle.Puzzle){
		"row 1, found another cell in column 2": func(p *puzzle.Puzzle) { p.Rows[0][1] = "QQ" },
		"clue 1 across, found other text":       func(p *puzzle.Puzzle) { p.Across[0].Text = "Quince" },
		"clue 1 across, found it blank":         func(p *puzzle.Puzzle) { p.Across[0].Text = "" },
		"number of clues, 1 across, found 0":    func(p *puzzle.Puzzle) { p.Across = nil },
		"another circle at row 1, column 2":     func(p *puzzle.Puzzle) { p.Circled = []int{1} },
		"size, 2×1, found 3×1":                  func(p *puzzle.Puzzle) { p.Width = 3 },
	} {
		export := oneAnswer("Quiet")
		change(export)
		err := compare(oneAnswer("Quiet"), export)
		Fails(t, err, want)
		Equal(t, err.Error()+" quotes the puzzle", strings.ContainsAny(err.Error(), "QX"), false)
	}
}
