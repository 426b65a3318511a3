package canary

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// knownLoss names what in p accounts for its export's failure, if anything does.
func knownLoss(p *puzzle.Puzzle, err error) string {
	failure, ok := errors.AsType[*scraper.Error](err)
	if !ok {
		return ""
	}
	isDamaged := failure.Kind == scraper.Corrupt
	isRefused := failure.Status == http.StatusBadRequest
	switch {
	case !p.Bars.IsZero() && (isDamaged || isRefused):
		return "a barred grid"
	case isDamaged && slices.ContainsFunc(slices.Concat(p.Rows...), isBeyondLatin1):
		return "cells beyond Latin-1"
	}
	return ""
}

func isBeyondLatin1(cell string) bool {
	return strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxLatin1 })
}

// compare returns the first difference that the export's known losses do not
// account for. It leaves out the author, whom a profile can rename, and the
// notes. Its errors go into reports, so they quote no cell and no clue.
func compare(page, export *puzzle.Puzzle) error {
	if err := compareGrids(page, export); err != nil {
		return err
	}
	if page.Title != export.Title {
		return exportDiffers("title, %.200q, found %.200q", page.Title, export.Title)
	}
	if err := compareCircles(page, export); err != nil {
		return err
	}
	if err := compareClues(puzzle.Across, page.Across, export.Across); err != nil {
		return err
	}
	return compareClues(puzzle.Down, page.Down, export.Down)
}

func exportDiffers(format string, args ...any) error {
	return fmt.Errorf("expected the .puz to have the page's "+format, args...)
}

func compareGrids(page, export *puzzle.Puzzle) error {
	if page.Width != export.Width || page.Height != export.Height {
		return exportDiffers("size, %d×%d, found %d×%d", page.Width, page.Height, export.Width, export.Height)
	}
	for row, cells := range page.Rows {
		for col, cell := range cells {
			if cell != export.Rows[row][col] {
				return exportDiffers("row %d, found another cell in column %d", row+1, col+1)
			}
		}
	}
	return nil
}

// compareCircles allows that the export turns shading into circles, and drops the circles of old records.
func compareCircles(page, export *puzzle.Puzzle) error {
	for _, cell := range export.Circled {
		_, isCircled := slices.BinarySearch(page.Circled, cell)
		_, isShaded := slices.BinarySearch(page.Shaded, cell)
		if !isCircled && !isShaded {
			return exportDiffers("circled and shaded cells, found another circle at row %d, column %d",
				cell/page.Width+1, cell%page.Width+1)
		}
	}
	return nil
}

func compareClues(direction puzzle.Direction, shown, typed []puzzle.Clue) error {
	if len(shown) != len(typed) {
		return exportDiffers("number of clues, %d %s, found %d", len(shown), direction, len(typed))
	}
	for i, clue := range shown {
		if couldRender(typed[i].Text, clue.Text) {
			continue
		}
		if typed[i].Text == "" {
			return exportDiffers("clue %d %s, found it blank", clue.Number, direction)
		}
		return exportDiffers("clue %d %s, found other text", clue.Number, direction)
	}
	return nil
}

var (
	markdownEntity   = regexp.MustCompile(`&#?[0-9A-Za-z]+;`)
	markdownFootnote = regexp.MustCompile(`\[\^.+\]:`)
)

// couldRender reports whether Crosshare's Markdown could show typed as shown.
// Rendering drops marks and the targets of links, and keeps the letters and
// digits in order. It adds some only for an entity or a footnote.
func couldRender(typed, shown string) bool {
	// An entity is decoded in most places, but stays as typed in code and in a literal clue.
	typed = markdownEntity.ReplaceAllStringFunc(typed, func(entity string) string {
		return entity + html.UnescapeString(entity)
	})
	if markdownFootnote.MatchString(typed) {
		// Footnotes are numbered anew, and move to the end under a heading.
		return hasLettersOf(typed+"Footnotes", shown)
	}
	return hasInOrder(typed, shown)
}

// hasInOrder reports whether the letters and digits of part are all in whole, in the same order.
func hasInOrder(whole, part string) bool {
	for _, r := range part {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			continue
		}
		_, rest, found := strings.Cut(whole, string(r))
		if !found {
			return false
		}
		whole = rest
	}
	return true
}

// hasLettersOf reports whether whole has each letter as often as part does.
func hasLettersOf(whole, part string) bool {
	spare := map[rune]int{}
	for _, r := range whole {
		spare[r]++
	}
	for _, r := range part {
		spare[r]--
		if unicode.IsLetter(r) && spare[r] < 0 {
			return false
		}
	}
	return true
}
