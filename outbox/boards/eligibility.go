package boards

import (
	"context"
	"fmt"
	"time"
	"unicode/utf16"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	minElapsed = 3 * time.Second
	// The server has no ceiling, and would rank nanoseconds sent by mistake.
	maxElapsed = 7 * 24 * time.Hour

	// The server counts text in UTF-16 units.
	maxIDUnits    = 120
	maxTitleUnits = 160
)

// IneligibleError says which rule a result breaks.
type IneligibleError struct {
	// Index is the result's position among those submitted, from 0.
	Index int
	Rule  string
}

// Error names the rule.
func (e *IneligibleError) Error() string { return "not eligible: " + e.Rule }

// Unwrap returns [miniwatch.Ineligible].
func (e *IneligibleError) Unwrap() error { return miniwatch.Ineligible }

func ineligible(format string, args ...any) error {
	return &IneligibleError{Rule: fmt.Sprintf(format, args...)}
}

// admit checks r, and returns it in the form that the server would store.
func (c *Client) admit(ctx context.Context, r Result) (Result, error) {
	r, err := checkFields(r)
	if err != nil {
		return Result{}, err
	}
	r, err = c.identify(ctx, r)
	if err != nil {
		return Result{}, err
	}
	if err := checkWeek(r); err != nil {
		return Result{}, err
	}
	r.PuzzleTitle = clip(r.PuzzleTitle, maxTitleUnits)
	return r, nil
}

// checkFields applies the rules that need no registry.
func checkFields(r Result) (Result, error) {
	source := trim(r.SourceID)
	if source != Source {
		return Result{}, ineligible("sourceId must be %s, not %.80q", Source, source)
	}
	id := trim(r.SourcePuzzleID)
	isBlank := id == "" && r.SourcePuzzleID != ""
	if isBlank || clip(id, maxIDUnits) != id {
		return Result{}, ineligible("sourcePuzzleId must be Crosshare's id, of 1 to %d characters", maxIDUnits)
	}
	completion, err := ParseCompletion(string(r.CompletionType))
	if err != nil {
		return Result{}, ineligible("%v", err)
	}
	if r.ElapsedMs < minElapsed.Milliseconds() {
		return Result{}, ineligible("a solve must take at least 3 seconds, and elapsedMs is %d", r.ElapsedMs)
	}
	if r.ElapsedMs > maxElapsed.Milliseconds() {
		return Result{}, ineligible(
			"a solve cannot take over a week, and elapsedMs is %d; is that in milliseconds?", r.ElapsedMs)
	}

	r.SourceID = source
	r.SourcePuzzleID = id
	r.CompletionType = completion
	r.CompletedAt = r.CompletedAt.UTC()
	r.IDFromDate = false
	return r, nil
}

func checkWeek(r Result) error {
	if !r.PublishedOn.Valid() {
		return ineligible("publishedOn is needed, since no stored listing has the puzzle %q; "+
			"give its date, or read its listing with `miniwatch get DATE --refresh`", r.SourcePuzzleID)
	}
	if r.completedInWeekOf(r.PublishedOn) {
		return nil
	}
	monday := r.PublishedOn.Monday()
	return ineligible("a solve must be completed in its puzzle's Monday-to-Sunday UTC week, "+
		"%s to %s for the mini of %s, and completedAt is %s",
		monday, monday.AddDays(6), r.PublishedOn, r.CompletedAt.Format(time.RFC3339))
}

func (r Result) completedInWeekOf(date puzzle.Date) bool {
	return puzzle.DateOf(r.CompletedAt).Monday() == date.Monday()
}

// clip keeps the characters that fit in limit UTF-16 units.
func clip(s string, limit int) string {
	units := 0
	for i, r := range s {
		units += utf16.RuneLen(r)
		if units > limit {
			return s[:i]
		}
	}
	return s
}
