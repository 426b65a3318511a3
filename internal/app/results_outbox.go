package app

import (
	"context"
	"encoding/json"
	"time"

	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Entries is a list of results in the outbox.
type Entries struct {
	Entries []Entry `json:"entries"`
}

// Entry is a result in the outbox.
type Entry struct {
	ID          int64        `json:"id"`
	Player      string       `json:"player"`
	State       outbox.State `json:"state"`
	Reason      string       `json:"reason"`
	Detail      string       `json:"detail,omitempty"`
	Attempts    int          `json:"attempts"`
	SubmittedAt time.Time    `json:"submittedAt"`
	// Body is the stored request body, or null if that is damaged. Result is the same, decoded.
	Body   json.RawMessage `json:"result"`
	Result boards.Result   `json:"-"`
}

func entriesOf(stored []outbox.Entry[boards.Result]) Entries {
	entries := make([]Entry, len(stored))
	for i, e := range stored {
		entries[i] = Entry{e.ID, e.Group, e.State, e.Reason, e.Detail, e.Attempts, e.Submitted.UTC().Truncate(time.Microsecond), e.Raw, e.Payload}
		if !e.Readable && !json.Valid(e.Raw) {
			entries[i].Body = nil
		}
	}
	return Entries{entries}
}

func (e Entries) ids() []int64 {
	ids := make([]int64, len(e.Entries))
	for i, entry := range e.Entries {
		ids[i] = entry.ID
	}
	return ids
}

// Pending counts the entries that are still to be sent.
func (e Entries) Pending() (n int) {
	for _, entry := range e.Entries {
		if entry.State.Pending() {
			n++
		}
	}
	return n
}

// Entries lists results.
func (u *Results) Entries(ctx context.Context, filter outbox.Filter) (Entries, error) {
	client, err := u.Boards(ctx)
	if err != nil {
		return Entries{}, err
	}
	entries, err := client.Queue().List(ctx, filter)
	return entriesOf(entries), err
}

// Outbox lists the results that are not delivered, or all.
func (u *Results) Outbox(ctx context.Context, all bool) (Entries, error) {
	if all {
		return u.Entries(ctx, outbox.Filter{})
	}
	return u.Entries(ctx, outbox.Filter{States: outbox.SelectUndelivered})
}

// FlushAll tries all results that are queued or held, and returns them as they then stand.
func (u *Results) FlushAll(ctx context.Context) (Entries, error) {
	tried, err := u.Entries(ctx, outbox.Filter{States: outbox.SelectPending})
	if err != nil {
		return Entries{}, err
	}
	if err := u.flush(ctx, (*boards.Client).FlushAll); err != nil {
		return Entries{}, err
	}
	return u.Entries(ctx, outbox.Filter{IDs: tried.ids()})
}

// flush sends first, so that results with an id never wait on Crosshare.
func (u *Results) flush(ctx context.Context, send func(*boards.Client, context.Context) (int, error)) error {
	client, err := u.Boards(ctx)
	if err != nil {
		return err
	}
	if _, err := send(client, ctx); err != nil {
		return err
	}
	dates, err := client.Resolve(ctx)
	if err == nil && u.FindIDs(ctx, dates) {
		_, err = client.Flush(ctx)
	}
	return err
}

const (
	// findPatience is how long a flush waits for Crosshare's listings.
	findPatience = 5 * time.Second
	gapDoubt     = 14 // days
)

// FindIDs asks Crosshare for the minis of dates, and reports whether it learnt
// of any. The results that wait for the others say so themselves.
func (u *Results) FindIDs(ctx context.Context, dates []puzzle.Date) (found bool) {
	if len(dates) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, findPatience)
	defer cancel()
	store, err := u.archive.Get(ctx)
	if err != nil {
		u.log.Warn("the ids of some results cannot be looked up", "error", err)
		return false
	}
	gaps, _ := store.Gaps(ctx)
	for _, date := range dates {
		// A recent gap is not final: it may be a very late mini, or a passing 404.
		if !gaps.Has(date) || date.AddDays(gapDoubt).After(u.client.Today()) {
			_, err := store.Find(ctx, date)
			found = found || err == nil
		}
	}
	return found
}

// Requeue makes entries due again, and returns them.
func (u *Results) Requeue(ctx context.Context, ids []int64) (Entries, error) {
	client, err := u.Boards(ctx)
	if err != nil {
		return Entries{}, err
	}
	if err := client.Queue().Requeue(ctx, ids...); err != nil {
		return Entries{}, err
	}
	return u.Entries(ctx, outbox.Filter{IDs: ids})
}

// Drop gives up on entries, and returns them.
func (u *Results) Drop(ctx context.Context, ids []int64) (Entries, error) {
	client, err := u.Boards(ctx)
	if err != nil {
		return Entries{}, err
	}
	dropped, err := u.Entries(ctx, outbox.Filter{IDs: ids})
	if err != nil {
		return Entries{}, err
	}
	for i := range dropped.Entries {
		dropped.Entries[i].State = outbox.Dropped
	}
	return dropped, client.Queue().Drop(ctx, ids...)
}
