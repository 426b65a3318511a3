package canary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// puzzleComparison holds the puzzle that the app would show against the true
// one. What it reports goes into issues, so it quotes no cell and no clue.
type puzzleComparison struct {
	mini  scraper.Entry
	truth *puzzle.Puzzle
	// typed returns the page's texts before rendering. It is nil if there is no page.
	typed  func() typedTexts
	shown  *contract.Puzzle
	report *appReport
}

// typedTexts are what an author typed, which is what a .puz holds.
type typedTexts struct {
	authorName string
	// clues is in the order of a .puz.
	clues []string
}

// typedPage reads them from the page that the puzzle stage fetched.
func (c *crosshareCheck) typedPage() typedTexts {
	exchange, _ := c.visit.recorder.Recording().Last(c.page.URL)
	script, _ := pagedata.Find(exchange.Body)
	source := gjson.GetBytes(script.Data, "props.pageProps.puzzle")
	typed := typedTexts{authorName: source.Get("authorName").Str}
	clues := source.Get("clues").Array()
	place := func(clue gjson.Result) int64 { return 2*clue.Get("num").Int() + clue.Get("dir").Int() }
	slices.SortFunc(clues, func(a, b gjson.Result) int { return cmp.Compare(place(a), place(b)) })
	for _, clue := range clues {
		// The export cuts the marks that turn off links and Markdown.
		text := strings.TrimPrefix(clue.Get("clue").Str, "!@")
		typed.clues = append(typed.clues, strings.TrimPrefix(text, "!#"))
	}
	return typed
}

func (p puzzleComparison) run() {
	if p.shown.Width != p.truth.Width || p.shown.Height != p.truth.Height {
		p.add(Broken, "a %d×%d grid in place of %d×%d", p.shown.Width, p.shown.Height, p.truth.Width, p.truth.Height)
		return
	}
	p.compareCells()
	p.compareClues()
	p.compareHeading()
}

func (p puzzleComparison) add(status AppStatus, format string, args ...any) {
	what := "for " + puzOf(p.mini) + " it shows " + fmt.Sprintf(format, args...)
	p.report.add(finding{status: status, needs: everything, what: what})
}

func (p puzzleComparison) compareCells() {
	cells := slices.Concat(p.truth.Rows...)
	wrong := 0
	var traits []string
	for i, cell := range cells {
		if p.shown.Cells[i] == cell {
			continue
		}
		if trait := traitOfCell(cell, p.shown.Cells[i], cells); trait != "" {
			traits = append(traits, trait)
		} else {
			wrong++
		}
	}
	if wrong > 0 {
		p.add(Broken, "a wrong solution in %d of %d cells", wrong, len(cells))
	} else if len(traits) > 0 {
		p.report.note("the mini of %s has %s, which the app misreads", p.mini.Date, traits[0])
	}
}

// traitOfCell names what in this one puzzle makes the app misread a cell, if anything does.
func traitOfCell(cell, shown string, cells []string) string {
	switch {
	case isBeyondLatin1(cell):
		return "cells beyond Latin-1"
	case !isRebus(cell):
		return ""
	case isRebus(shown) && slices.Contains(cells, shown):
		return "several rebus answers"
	case slices.ContainsFunc(cells, isRebusBeyondASCII):
		// The export gives such a table too short a length, which cuts off its last answers.
		return "a rebus beyond ASCII"
	}
	return ""
}

func isRebus(cell string) bool { return utf8.RuneCountInString(cell) > 1 }

func isRebusBeyondASCII(cell string) bool { return isRebus(cell) && onlyASCII(cell) != cell }

func onlyASCII(s string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, s)
}

func (p puzzleComparison) compareClues() {
	// A .puz has its clues by number, across first.
	clues := slices.Concat(p.truth.Across, p.truth.Down)
	slices.SortStableFunc(clues, func(a, b puzzle.Clue) int { return cmp.Compare(a.Number, b.Number) })

	var blank, wrong, garbled int
	for i, clue := range clues {
		var shown string
		if i < len(p.shown.Clues) {
			shown = p.shown.Clues[i]
		}
		switch {
		case sameWords(shown, clue.Text) || p.isAsTyped(i, shown):
		case strings.TrimSpace(shown) == "":
			blank++
		case !isLegible(shown, clue.Text):
			wrong++
		case p.typed != nil:
			garbled++
		}
	}
	switch {
	case blank > 0:
		p.add(Broken, "%d of %d clues blank", blank, len(clues))
	case !p.truth.Bars.IsZero():
		p.report.note("the mini of %s has bars, which the app does not show", p.mini.Date)
	case wrong > 0:
		p.add(Broken, "the wrong text for %d of %d clues", wrong, len(clues))
	case garbled > 0:
		p.add(Impaired, "stray or garbled characters in %d of %d clues", garbled, len(clues))
	}
}

// isLegible reports whether a solver could make out a clue in what is shown,
// though its accents may be garbled.
func isLegible(shown, clue string) bool {
	plain := onlyASCII(clue)
	if strings.ContainsFunc(plain, unicode.IsLetter) {
		return couldRender(shown, plain)
	}
	return couldRender(shown, clue)
}

func (p puzzleComparison) isAsTyped(index int, shown string) bool {
	if p.typed == nil {
		return false
	}
	clues := p.typed().clues
	return index < len(clues) && sameWords(shown, clues[index])
}

func (p puzzleComparison) compareHeading() {
	if !sameWords(p.shown.Title, p.truth.Title) {
		p.add(Impaired, "another title than the site does")
	}
	// A page names an author by a profile, which can be renamed, and a .puz by the account.
	isAuthor := sameWords(p.shown.Author, p.truth.Author)
	if !isAuthor && p.typed != nil && !sameWords(p.shown.Author, p.typed().authorName) {
		p.add(Impaired, "another author than the site does")
	}
}
