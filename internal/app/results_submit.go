package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

// maxReplacedShown keeps a large submission from looking up every puzzle's last result.
const maxReplacedShown = 100

// SubmitBodies queues Boards request bodies that fit in memory, all or none. It makes no request.
func (r *Results) SubmitBodies(ctx context.Context, player string, bodies io.Reader) (Entries, error) {
	results, err := boards.ReadResults(bodies)
	if err != nil {
		return Entries{}, nothingQueued(err)
	}
	entries, err := r.submit(ctx, player, results...)
	return entries, nothingQueued(err)
}

// SubmitFile queues any number of Boards request bodies, all or none, in flat
// memory. Unless offline is set it may ask Crosshare for an expired listing.
func (r *Results) SubmitFile(ctx context.Context, player string, bodies io.Reader, offline bool) (Batch, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Batch{}, err
	}
	listings := r.newListingCheck(ctx, offline)
	earlier := earlierResults{client: client, player: player}
	results := func(yield func(boards.Result, error) bool) {
		for result, err := range boards.ScanResults(bodies) {
			if err == nil {
				listings.confirm(ctx, result)
				earlier.note(ctx, result)
			}
			if !yield(result, err) {
				return
			}
		}
	}
	ids, err := client.SubmitAll(ctx, player, results)
	if err != nil {
		return Batch{}, nothingQueued(err)
	}
	return Batch{queue: client.Queue(), ids: ids, replaces: earlier.replacedBy(ids.All())}, nil
}

// nothingQueued says of a bad record which it is, and that the good ones went nowhere.
func nothingQueued(err error) error {
	if broken, ok := errors.AsType[*boards.IneligibleError](err); ok {
		return fmt.Errorf("record %d: %w; nothing was queued", broken.Index+1, err)
	}
	if errors.Is(err, miniwatch.Invalid) {
		return fmt.Errorf("%w; nothing was queued", err)
	}
	return err
}

func (r *Results) submit(ctx context.Context, player string, results ...boards.Result) (Entries, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Entries{}, err
	}
	earlier := earlierResults{client: client, player: player}
	for _, result := range results {
		earlier.note(ctx, result)
	}
	stored, err := client.Submit(ctx, player, results...)
	if err != nil {
		return Entries{}, err
	}

	var ids outbox.IDList
	for _, entry := range stored {
		ids.Add(entry.ID)
	}
	replaces := earlier.replacedBy(ids.All())
	entries := make([]Entry, len(stored))
	for i, entry := range stored {
		entries[i] = entryOf(entry, replaces)
	}
	return Entries{Entries: entries}, nil
}

// earlierResults finds what the first results of a submission replace.
type earlierResults struct {
	client *boards.Client
	player string
	latest []*outbox.Entry[boards.Result] // by position; nil for a puzzle's first result
}

// note looks up what counts for result's puzzle. Call it for each result, before they are queued.
func (e *earlierResults) note(ctx context.Context, result boards.Result) {
	if len(e.latest) == maxReplacedShown {
		return
	}
	latest, _ := e.client.Latest(ctx, e.player, result) // the submit meets any error too, and reports it
	e.latest = append(e.latest, latest)
}

// replacedBy pairs what was noted with the ids of the entries that were queued.
func (e *earlierResults) replacedBy(ids iter.Seq[int64]) map[int64]*Replaced {
	replaces := map[int64]*Replaced{}
	remaining := e.latest
	for id := range ids {
		if len(remaining) == 0 {
			break
		}
		earlier := remaining[0]
		remaining = remaining[1:]
		// A repeat of a stored result gets that result's id, and replaces nothing.
		if earlier != nil && earlier.Readable && id > earlier.ID {
			replaces[id] = &Replaced{
				ID:         earlier.ID,
				ElapsedMs:  earlier.Payload.ElapsedMs,
				Completion: earlier.Payload.CompletionType,
			}
		}
	}
	return replaces
}
