package canary

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// knownLoss names what in p accounts for its export's failure, if anything does.
func knownLoss(p *puzzle.Puzzle, err error) string {
	failure, ok := errors.AsType[*scraper.Error](err)
	beyondLatin1 := func(cell string) bool {
		return strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxLatin1 })
	}
	switch {
	case !ok:
	case !p.Bars.IsZero() && (failure.Kind == scraper.Corrupt || failure.Status == http.StatusBadRequest):
		return "a barred grid"
	case failure.Kind == scraper.Corrupt && slices.ContainsFunc(slices.Concat(p.Rows...), beyondLatin1):
		return "cells beyond Latin-1"
	}
	return ""
}

// compare returns the first difference that the export's known losses do not
// account for. It leaves out the author, whom a profile can rename, and the notes.
func compare(page, export *puzzle.Puzzle) error {
	differ := func(what, want, got string) error {
		return fmt.Errorf("expected the .puz to have the page's %s, %.200q, found %.200q", what, want, got)
	}
	if page.Width != export.Width || page.Height != export.Height {
		return differ("size", fmt.Sprint(page.Width, "×", page.Height), fmt.Sprint(export.Width, "×", export.Height))
	}
	for i, row := range page.Rows {
		if !slices.Equal(row, export.Rows[i]) {
			return differ(fmt.Sprint("row ", i+1), strings.Join(row, " "), strings.Join(export.Rows[i], " "))
		}
	}
	if page.Title != export.Title {
		return differ("title", page.Title, export.Title)
	}
	// The export turns shading into circles, and drops the circles of old records.
	styled := slices.Concat(page.Circled, page.Shaded)
	if slices.ContainsFunc(export.Circled, func(cell int) bool { return !slices.Contains(styled, cell) }) {
		return differ("circled and shaded cells", fmt.Sprint(styled), fmt.Sprint(export.Circled))
	}
	shown, typed := slices.Concat(page.Across, page.Down), slices.Concat(export.Across, export.Down)
	if len(shown) != len(typed) {
		return differ("number of clues", fmt.Sprint(len(shown)), fmt.Sprint(len(typed)))
	}
	for i, clue := range shown {
		if !couldRender(typed[i].Text, clue.Text) {
			return differ(fmt.Sprint("clue ", clue.Number), clue.Text, typed[i].Text)
		}
	}
	return nil
}

// couldRender reports whether Markdown could show typed as shown. Rendering
// drops marks and link targets, but adds no letter except from an entity.
func couldRender(typed, shown string) bool {
	hasEntities := strings.Contains(typed, "&")
	for _, r := range shown {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) || hasEntities && r > unicode.MaxASCII {
			continue
		}
		var found bool
		if _, typed, found = strings.Cut(typed, string(r)); !found {
			return false
		}
	}
	return true
}
