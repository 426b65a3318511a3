package app

import (
	"context"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

// deliveryPatience is how long a person waits for delivery of what is already safe.
const deliveryPatience = 10 * time.Second

// Batch is the results that one use case has dealt with. It holds only their ids.
type Batch struct {
	queue    *outbox.Queue[boards.Result]
	ids      *outbox.IDList
	replaces map[int64]*Replaced
}

// Len returns how many results there are.
func (b Batch) Len() int { return b.ids.Len() }

// Entries reads the results as they stand now.
func (b Batch) Entries(ctx context.Context) EntrySeq {
	return entrySeqOf(b.queue.EntriesByID(ctx, b.ids.All()), b.replaces)
}

// Flushed is what a flush did with the results that were queued or held.
type Flushed struct {
	Batch
	Delivered, Rejected int
	// Pending are still queued or held.
	Pending int
	// Resent were delivered before, and are not in the batch.
	Resent int
}

// String says what the flush did, for a person.
func (f Flushed) String() string {
	resent := "Sent " + text.Count(f.Resent, "delivered result") + " once more."
	switch {
	case f.Len() == 0 && f.Resent == 0:
		return "Nothing was waiting."
	case f.Len() == 0:
		return resent
	case f.Resent == 0:
		return f.describeBatch()
	default:
		return f.describeBatch() + " " + resent
	}
}

func (f Flushed) describeBatch() string {
	sentence := fmt.Sprintf("Delivered %d of %s", f.Delivered, text.Count(f.Len(), "result"))
	if f.Rejected > 0 {
		sentence += fmt.Sprintf("; %d rejected", f.Rejected)
	}
	if f.Pending > 0 {
		sentence += fmt.Sprintf("; %d still waiting, safe in the outbox", f.Pending)
	}
	return sentence + "."
}

// Flush tries all results that are queued or held, now.
func (r *Results) Flush(ctx context.Context) (Flushed, error) {
	client, err := r.Boards(ctx)
	if err != nil {
		return Flushed{}, err
	}
	tried := Batch{queue: client.Queue(), ids: &outbox.IDList{}}
	for entry, err := range client.Queue().Entries(ctx, outbox.Filter{States: outbox.SelectPending}) {
		if err != nil {
			return Flushed{}, err
		}
		tried.ids.Add(entry.ID)
	}
	before, err := client.Queue().Stats(ctx)
	if err != nil {
		return Flushed{}, err
	}
	if err := r.send(ctx, client, client.FlushAll); err != nil {
		return Flushed{}, err
	}
	after, err := client.Queue().Stats(ctx)
	if err != nil {
		return Flushed{}, err
	}
	flushed, err := countFlushed(ctx, tried)
	flushed.Resent = max(before.Resends-after.Resends, 0)
	return flushed, err
}

func countFlushed(ctx context.Context, tried Batch) (Flushed, error) {
	flushed := Flushed{Batch: tried}
	for entry, err := range tried.Entries(ctx) {
		switch {
		case err != nil:
			return Flushed{}, err
		case entry.State.Pending():
			flushed.Pending++
		case entry.State == outbox.Delivered:
			flushed.Delivered++
		case entry.State == outbox.Rejected:
			flushed.Rejected++
		}
	}
	return flushed, nil
}

// send runs flush before it looks for missing ids, so that results which have one do not wait for that.
func (r *Results) send(ctx context.Context, client *boards.Client, flush func(context.Context) (int, error)) error {
	if _, err := flush(ctx); err != nil {
		return err
	}
	unknown, err := client.Resolve(ctx)
	if err != nil || !r.FindIDs(ctx, unknown) {
		return err
	}
	_, err = client.Flush(ctx)
	return err
}

// DeliverDue tries for a short while to send what is due. That is on disk, so a failure is only a warning.
func (r *Results) DeliverDue(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, deliveryPatience)
	defer cancel()
	client, err := r.Boards(ctx)
	if err == nil {
		err = r.send(ctx, client, client.Flush)
	}
	if err != nil && ctx.Err() == nil {
		r.log.Warn("delivery will have to wait", "error", err)
	}
}

// Deliver is [Results.DeliverDue], and returns the queued entries as they then stand.
func (r *Results) Deliver(ctx context.Context, queued Entries) Entries {
	r.DeliverDue(ctx)

	ctx = context.WithoutCancel(ctx) // an interrupted submit still says what is on disk
	client, err := r.Boards(ctx)
	if err != nil {
		return queued
	}
	batch := Batch{queue: client.Queue(), ids: &outbox.IDList{}, replaces: map[int64]*Replaced{}}
	for _, entry := range queued.Entries {
		batch.ids.Add(entry.ID)
		batch.replaces[entry.ID] = entry.Replaces
	}
	current, err := collectEntries(batch.Entries(ctx))
	if err != nil {
		return queued
	}
	return current
}
