package boards

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	minElapsed = 3 * time.Second
	// The server has no ceiling, and would rank nanoseconds sent by mistake.
	maxElapsed    = 7 * 24 * time.Hour
	maxIDUnits    = 120
	maxTitleUnits = 160

	// A result's key starts with idKey, or with dateKey while it has only its date.
	idKey   = "id/"
	dateKey = "date/"
)

// IneligibleError says which rule a result breaks.
type IneligibleError struct {
	// Index is the result's position among those submitted, from 0.
	Index int
	Rule  string
}

func (e *IneligibleError) Error() string { return "not eligible: " + e.Rule }

// Unwrap returns [miniwatch.Ineligible].
func (e *IneligibleError) Unwrap() error { return miniwatch.Ineligible }

func ineligible(format string, args ...any) error {
	return &IneligibleError{Rule: fmt.Sprintf(format, args...)}
}

// Submit checks the results and queues them, all or none. It uses no network.
// A result with only a date is held until the registry knows its id.
func (c *Client) Submit(ctx context.Context, player string, results ...Result) ([]outbox.Entry[Result], error) {
	player, err := PlayerName(player)
	if err != nil {
		return nil, err
	}
	messages := make([]outbox.Message[Result], len(results))
	for i, result := range results {
		if err := c.admit(ctx, &result); err != nil {
			if broken, ok := errors.AsType[*IneligibleError](err); ok {
				broken.Index = i
			}
			return nil, err
		}
		messages[i] = message(player, result)
	}
	return c.queue.Enqueue(ctx, messages...)
}

// message keys a result as the server does: by player and puzzle id.
func message(player string, r Result) outbox.Message[Result] {
	m := outbox.Message[Result]{Key: idKey + player + "/" + r.SourcePuzzleID, Group: player, At: r.CompletedAt, Payload: r}
	if r.SourcePuzzleID == "" {
		m.Key, m.Wait = dateKey+player+"/"+r.PublishedOn.String(), awaitID(r)
	}
	return m
}

func awaitID(r Result) outbox.Outcome {
	return outbox.Hold(outbox.ThisEntry, ReasonAwaitingID, "waits until Crosshare's listing gives the id of the mini for "+r.PublishedOn.String(), 6*time.Hour)
}

// admit puts r in the form that the server would store, and checks it.
func (c *Client) admit(ctx context.Context, r *Result) error {
	givenID := r.SourcePuzzleID
	r.SourceID, r.SourcePuzzleID, r.CompletedAt = trim(r.SourceID), trim(r.SourcePuzzleID), r.CompletedAt.UTC()
	var unknown error
	switch r.CompletionType, unknown = ParseCompletion(string(r.CompletionType)); {
	case r.SourceID != Source:
		return ineligible("sourceId must be %s, not %.80q", Source, r.SourceID)
	case givenID != "" && r.SourcePuzzleID == "", clip(r.SourcePuzzleID, maxIDUnits) != r.SourcePuzzleID:
		return ineligible("sourcePuzzleId must be Crosshare's id, of 1 to %d characters", maxIDUnits)
	case unknown != nil:
		return ineligible("%v", unknown)
	case r.ElapsedMs < minElapsed.Milliseconds():
		return ineligible("a solve must take at least 3 seconds, and elapsedMs is %d", r.ElapsedMs)
	case r.ElapsedMs > maxElapsed.Milliseconds():
		return ineligible("a solve cannot take over a week, and elapsedMs is %d; is that in milliseconds?", r.ElapsedMs)
	}
	if err := c.identify(ctx, r); err != nil {
		return err
	}
	r.PuzzleTitle = clip(r.PuzzleTitle, maxTitleUnits)
	if week := r.PublishedOn.Monday(); puzzle.DateOf(r.CompletedAt).Monday() != week {
		return ineligible("a solve must be completed in its puzzle's Monday-to-Sunday UTC week, %s to %s for the mini of %s, and completedAt is %s",
			week, week.AddDays(6), r.PublishedOn, r.CompletedAt.Format(time.RFC3339))
	}
	return nil
}

// identify settles r's id and date with the registry.
func (c *Client) identify(ctx context.Context, r *Result) error {
	if registry := c.config.Registry; registry != nil {
		id, title, err := registry.MiniOn(ctx, r.PublishedOn)
		if err == nil && r.SourcePuzzleID != "" && r.SourcePuzzleID != id {
			var listed puzzle.Date
			if listed, err = registry.DateOf(ctx, r.SourcePuzzleID); err == nil && !listed.IsZero() {
				r.PublishedOn = listed
				id, title, err = registry.MiniOn(ctx, listed)
			}
		}
		if err != nil {
			return err
		}
		if r.SourcePuzzleID = cmp.Or(r.SourcePuzzleID, id); id != "" && id != r.SourcePuzzleID {
			return ineligible("sourcePuzzleId must be Crosshare's id, which for %s is %s, not %q", r.PublishedOn, id, r.SourcePuzzleID)
		}
		r.PuzzleTitle = cmp.Or(r.PuzzleTitle, title)
	}
	if !r.PublishedOn.Valid() {
		return ineligible("publishedOn is needed, since no stored listing has the puzzle %q; give its date, or list its month first", r.SourcePuzzleID)
	}
	return nil
}

// trim follows JavaScript, which strips U+FEFF and keeps U+0085.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return r == '\uFEFF' || unicode.IsSpace(r) && r != '\u0085' })
}

// clip keeps the characters that fit in limit UTF-16 units, which the server counts.
func clip(s string, limit int) string {
	for i, r := range s {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return s[:i]
		}
	}
	return s
}

// Resolve gives an id to each result that has only a date, if the registry now
// knows it, and returns the dates that are still unknown. A flush begins with it.
func (c *Client) Resolve(ctx context.Context) (unknown []puzzle.Date, err error) {
	waiting, err := c.queue.List(ctx, outbox.Filter{States: outbox.SelectPending, KeyPrefix: dateKey})
	if err != nil {
		return nil, err
	}
	for _, entry := range waiting {
		result := entry.Payload
		switch {
		case !entry.Readable:
		case c.admit(ctx, &result) != nil || result.SourcePuzzleID == "": // a broken registry must not stop the others
			unknown = append(unknown, result.PublishedOn)
		default:
			if err := c.queue.Amend(ctx, entry.ID, message(entry.Group, result)); err != nil && !isGone(err) {
				return nil, err
			}
		}
	}
	return unknown, nil
}
