package canary

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// triesWithoutPage is how many puzzles in a row must fail the app before the
// site is blamed, when no page says whether they are out of the ordinary.
const triesWithoutPage = 3

// judgePuzzle holds what the app would make of the .puz against the puzzle's page.
func (c *crosshareCheck) judgePuzzle(ctx context.Context, report *appReport) {
	if len(c.minis) == 0 {
		return // judgeListings has said why
	}
	if c.page == nil {
		c.judgeWithoutPage(ctx, report)
		return
	}
	mini := c.minis[c.chosen]
	shown, _, err := c.openAsApp(ctx, mini)
	if err != nil {
		if trait := traitThatExplains(c.page, err); trait != "" {
			report.note("the mini of %s has %s, so the app cannot open it", mini.Date, trait)
			return
		}
		report.add(failureToRead(puzOf(mini), everything, err))
		return
	}
	typed := sync.OnceValue(c.typedPage)
	comparison := puzzleComparison{mini: mini, truth: c.page, typed: typed, shown: shown, report: report}
	comparison.run()
}

func puzOf(mini scraper.Entry) string { return "the .puz of " + mini.Date.String() }

// openAsApp returns a mini as the app would open it, and its file.
func (c *crosshareCheck) openAsApp(ctx context.Context, mini scraper.Entry) (*contract.Puzzle, []byte, error) {
	file, err := c.fetchForApp(ctx, c.config.Contract.PuzPath(mini.ID))
	if err != nil {
		return nil, nil, err
	}
	shown, err := c.config.Contract.ReadPuz(file)
	return shown, file, err
}

// traitThatExplains names what in this one puzzle makes the app fail with err, if anything does.
func traitThatExplains(page *puzzle.Puzzle, err error) string {
	sides, hasWrongSides := errors.AsType[*contract.SidesError](err)
	switch {
	case hasStatus(err, http.StatusBadRequest) && !page.Bars.IsZero():
		return "bars"
	case errors.Is(err, contract.ErrHiddenCells) && len(page.Hidden) > 0:
		return "hidden cells"
	case errors.Is(err, contract.ErrHiddenCells) && hasCellBeyondLatin1(page):
		return "cells beyond Latin-1"
	case hasWrongSides && sides.Width == page.Width && sides.Height == page.Height:
		return fmt.Sprintf("a %d×%d grid", page.Width, page.Height)
	}
	return ""
}

func hasCellBeyondLatin1(p *puzzle.Puzzle) bool {
	return slices.ContainsFunc(slices.Concat(p.Rows...), isBeyondLatin1)
}

// mayBeTrait reports whether some single puzzles make the app fail with err.
func mayBeTrait(err error) bool {
	_, hasWrongSides := errors.AsType[*contract.SidesError](err)
	isWithheld := hasStatus(err, http.StatusBadRequest, http.StatusForbidden)
	return hasWrongSides || isWithheld || errors.Is(err, contract.ErrHiddenCells)
}

// judgeWithoutPage looks past the puzzles that may only be out of the ordinary.
func (c *crosshareCheck) judgeWithoutPage(ctx context.Context, report *appReport) {
	var failures []finding
	for i := c.chosen; len(failures) < triesWithoutPage && c.hasMini(ctx, i); i++ {
		mini := c.minis[i]
		shown, file, err := c.openAsApp(ctx, mini)
		if mayBeTrait(err) {
			failures = append(failures, failureToRead(puzOf(mini), everything, err))
			continue
		}
		for _, failure := range failures {
			report.note("%s, which may be a trait of that puzzle", failure)
		}
		if err != nil {
			report.add(failureToRead(puzOf(mini), everything, err))
			return
		}
		judgeByChecksums(mini, shown, file, report)
		return
	}
	report.add(failures[0])
}

// judgeByChecksums takes our own reading of a .puz for the truth, if its checksums hold.
func judgeByChecksums(mini scraper.Entry, shown *contract.Puzzle, file []byte, report *appReport) {
	lastIsBlank := len(shown.Clues) == 0 || shown.Clues[len(shown.Clues)-1] == ""
	allAreBlank := !slices.ContainsFunc(shown.Clues, func(clue string) bool { return clue != "" })
	own, err := puzzle.Decode(file)
	switch {
	case allAreBlank || err != nil && lastIsBlank:
		report.add(finding{status: Broken, needs: everything, what: "it shows blank clues for " + puzOf(mini)})
	case err != nil || own.NoSolution != "":
		why := fail.New(miniwatch.Corrupt, "miniwatch can read neither its solution nor its page")
		report.add(finding{status: Unknown, needs: everything, what: puzOf(mini) + " could not be checked", why: why})
	default:
		comparison := puzzleComparison{mini: mini, truth: own, shown: shown, report: report}
		comparison.run()
	}
}
