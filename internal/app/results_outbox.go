package app

import (
	"context"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox"
)

// OutboxQuery picks results from the outbox, oldest first.
type OutboxQuery struct {
	// All includes the delivered.
	All bool
	// After is the id of the last entry of the page before, or 0.
	After int64
	// Limit is the size of a page. With 0 there is no limit.
	Limit int
}

// List returns the results that query picks.
func (r *Results) List(ctx context.Context, query OutboxQuery) (EntrySeq, error) {
	if query.After < 0 || query.Limit < 0 {
		return nil, fail.Usage("after and limit cannot be negative")
	}
	filter := outbox.Filter{States: outbox.SelectUndelivered, AfterID: query.After, Limit: query.Limit}
	if query.All {
		filter.States = outbox.SelectAll
	}
	client, err := r.Boards(ctx)
	if err != nil {
		return nil, err
	}
	// A store that cannot be read should fail here, before the caller has begun its answer.
	if _, err := client.Queue().Holds(ctx); err != nil {
		return nil, err
	}
	return entrySeqOf(client.Queue().Entries(ctx, filter), nil), nil
}

// Entries returns the results that filter picks, in memory.
func (r *Results) Entries(ctx context.Context, filter outbox.Filter) (Entries, error) {
	client, err := r.Boards(ctx)
	if err != nil {
		return Entries{}, err
	}
	return collectEntries(entrySeqOf(client.Queue().Entries(ctx, filter), nil))
}

// Requeue makes entries due again, and returns them.
func (r *Results) Requeue(ctx context.Context, ids []int64) (Entries, error) {
	client, err := r.Boards(ctx)
	if err != nil {
		return Entries{}, err
	}
	if err := client.Queue().Requeue(ctx, ids...); err != nil {
		return Entries{}, err
	}
	return r.Entries(ctx, outbox.Filter{IDs: ids})
}

// Drop gives up on entries, and returns them.
func (r *Results) Drop(ctx context.Context, ids []int64) (Entries, error) {
	client, err := r.Boards(ctx)
	if err != nil {
		return Entries{}, err
	}
	dropped, err := r.Entries(ctx, outbox.Filter{IDs: ids}) // afterwards they are in no list
	if err != nil {
		return Entries{}, err
	}
	if err := client.Queue().Drop(ctx, ids...); err != nil {
		return Entries{}, err
	}
	for i := range dropped.Entries {
		dropped.Entries[i].State = outbox.Dropped
	}
	return dropped, nil
}
