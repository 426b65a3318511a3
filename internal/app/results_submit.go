package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Solve is a result as a person types it.
type Solve struct {
	// When is a WHEN, or a file that [Puzzles.Get] saved.
	When, Time, Completion, CompletedAt string
	// Offline forbids asking Crosshare for the date of an id.
	Offline bool
}

// SubmitSolve queues one typed result.
func (u *Results) SubmitSolve(ctx context.Context, player string, solve Solve) (Entries, error) {
	elapsed, err := boards.ParseElapsed(solve.Time)
	if err != nil {
		return Entries{}, fail.Mark(miniwatch.Usage, err)
	}
	completedAt := u.client.Now().Truncate(time.Millisecond)
	if solve.CompletedAt != "" {
		if completedAt, err = boards.ParseInstant(solve.CompletedAt); err != nil {
			return Entries{}, fail.Mark(miniwatch.Usage, err)
		}
	}
	completion, err := boards.ParseCompletion(solve.Completion)
	if err != nil {
		return Entries{}, fail.Mark(miniwatch.Usage, err)
	}
	solved, err := u.identify(solve.When)
	if err != nil {
		return Entries{}, err
	}
	if solved.Date.IsZero() && !solve.Offline {
		u.learnDate(ctx, solved.ID, puzzle.DateOf(completedAt))
	}
	result := boards.NewResult(solved.ID, solved.Date, completion, elapsed, completedAt)
	result.PuzzleTitle = solved.Title
	return u.submit(ctx, player, result)
}

func (u *Results) identify(when string) (scraper.Entry, error) {
	if u.puzzles.IsFile(when) {
		p, err := puzzle.ReadFile(when)
		if err != nil {
			return scraper.Entry{}, err
		}
		if p.ID == "" {
			return scraper.Entry{}, fail.Usage("%s does not say which mini it is; give the mini's date instead", when)
		}
		return scraper.Entry{ID: p.ID, Date: p.Date, Title: p.Title}, nil
	}
	ref, err := u.client.ParseRef(when)
	if err == nil && ref == (scraper.Ref{}) {
		err = errors.New("say which mini was solved, such as today or 2026-11-20: the server cannot delete a result sent for the wrong day")
	}
	if ref.Date.After(u.client.Today()) {
		return scraper.Entry{}, u.client.NoMini(ref.Date)
	}
	return scraper.Entry{ID: ref.ID, Date: ref.Date}, fail.Mark(miniwatch.Usage, err)
}

// learnDate lists the week of a completion if id is unknown. Without its date
// the result would be refused, so this holds up nothing that could be queued.
func (u *Results) learnDate(ctx context.Context, id string, completed puzzle.Date) {
	store, err := u.archive.Get(ctx)
	for _, day := range []puzzle.Date{completed, completed.Monday()} {
		if err != nil {
			return
		}
		if date, _ := store.DateOf(ctx, id); date.IsZero() {
			_, err = store.Listing(ctx, scraper.MonthOf(day), archive.Default)
		}
	}
}

// SubmitBodies queues Boards request bodies, all or none.
func (u *Results) SubmitBodies(ctx context.Context, player string, bodies io.Reader) (Entries, error) {
	results, err := boards.ReadResults(bodies)
	if err != nil {
		return Entries{}, fail.New(miniwatch.Invalid, "%w; nothing was queued", err)
	}
	entries, err := u.submit(ctx, player, results...)
	if broken, ok := errors.AsType[*boards.IneligibleError](err); ok {
		err = fmt.Errorf("record %d: %w; nothing was queued", broken.Index+1, err)
	}
	return entries, err
}

func (u *Results) submit(ctx context.Context, player string, results ...boards.Result) (Entries, error) {
	client, player, err := u.BoardsFor(ctx, player)
	if err != nil {
		return Entries{}, err
	}
	entries, err := client.Submit(ctx, player, results...)
	return entriesOf(entries), err
}

// BoardsFor is [Results.Boards], and checks a typed player's name.
func (u *Results) BoardsFor(ctx context.Context, typed string) (client *boards.Client, player string, err error) {
	if player, err = boards.PlayerName(typed); err != nil {
		return nil, "", fail.Mark(miniwatch.Usage, err)
	}
	client, err = u.Boards(ctx)
	return client, player, err
}

// submitPatience is how long a person waits for delivery of what is already safe.
const submitPatience = 10 * time.Second

// Deliver tries for a short while to send what is due, and returns the entries
// as they then stand. They are on disk, so a failure is only a warning.
func (u *Results) Deliver(ctx context.Context, queued Entries) Entries {
	bounded, cancel := context.WithTimeout(ctx, submitPatience)
	defer cancel()
	if err := u.flush(bounded, (*boards.Client).Flush); err != nil && bounded.Err() == nil {
		u.log.Warn("delivery will have to wait", "error", err)
	}
	now, err := u.Entries(context.WithoutCancel(ctx), outbox.Filter{IDs: queued.ids()})
	if err != nil {
		return queued
	}
	return now
}
