package outbox

import (
	"context"
	"encoding/json"
	"iter"
	"time"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
)

const (
	// MaxPayload is the most JSON that one message may hold.
	MaxPayload = 1 << 20
	// maxName bounds the bytes of a key, a group or a queue's name.
	maxName = 64 << 10
)

// Enqueue stores the messages, all or none, and returns their entries once they
// are on disk. A message that repeats its key's latest entry adds nothing, and
// gets that entry.
func (q *Queue[T]) Enqueue(ctx context.Context, messages ...Message[T]) ([]Entry[T], error) {
	if err := q.checkCall(ctx); err != nil {
		return nil, err
	}
	rows := make([]*row, len(messages))
	for i, message := range messages {
		r, err := q.newRow(message)
		if err != nil {
			return nil, err
		}
		rows[i] = r
	}
	if err := q.store.submit(ctx, rows); err != nil {
		return nil, err
	}
	q.nudge()

	entries := make([]Entry[T], len(rows))
	for i, r := range rows {
		entries[i] = entryOf[T](r)
		entries[i].Payload = messages[i].Payload
		entries[i].Readable = true
	}
	return entries, nil
}

// EnqueueAll is [Queue.Enqueue] for more messages than memory should hold. It
// returns the ID of each one's entry, in order, for [Queue.EntriesByID]. If
// messages yields an error, nothing is stored and that error is returned.
//
// The messages wait in a temporary file beside the store until the last has
// come, so a slow source holds up no other writer.
func (q *Queue[T]) EnqueueAll(ctx context.Context, messages iter.Seq2[Message[T], error]) (*IDList, error) {
	if err := q.checkCall(ctx); err != nil {
		return nil, err
	}
	if messages == nil {
		return nil, fail.Usage("outbox: the sequence of messages is nil")
	}
	waiting := &spool{store: q.store.db.Path()}
	defer waiting.close()
	for message, err := range messages {
		if err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		r, err := q.newRow(message)
		if err != nil {
			return nil, err
		}
		if err := waiting.add(r); err != nil {
			return nil, err
		}
	}

	ids, err := q.store.submitSpool(ctx, waiting)
	if err != nil {
		return nil, err
	}
	q.nudge()
	return ids, nil
}

// submitSpool stores the rows that wait, in one transaction.
func (s *Store) submitSpool(ctx context.Context, waiting *spool) (*IDList, error) {
	ids := &IDList{}
	if waiting.fitsInMemory() { // and so can share a commit with other callers
		err := s.submit(ctx, waiting.last.rows)
		ids.addRows(waiting.last.rows)
		return ids, err
	}
	err := s.write(ctx, func(w writer) error {
		return waiting.eachPage(func(rows []*row) error {
			if err := w.addAll(rows); err != nil {
				return err
			}
			ids.addRows(rows)
			return ctx.Err()
		})
	})
	return ids, err
}

func (q *Queue[T]) newRow(message Message[T]) (*row, error) {
	now := q.store.now()
	r := &row{Created: now, Updated: now}
	return r, q.setMessage(r, message, now)
}

// setMessage puts message in r, over the payload that r may have.
func (q *Queue[T]) setMessage(r *row, message Message[T], now time.Time) error {
	for _, name := range []string{q.name, message.Key, message.Group} {
		if len(name) > maxName || !utf8.ValidString(name) {
			return fail.Usage("outbox: a key, group or queue name must be UTF-8 text of up to %d bytes, not %.40q",
				maxName, name)
		}
	}
	if !isWritable(message.At) {
		return fail.Usage("outbox: a message's time must be in the years 1 to 9999, not %d", message.At.UTC().Year())
	}
	payload, err := encodePayload(message.Payload)
	if err != nil {
		return err
	}

	r.Queue = q.name
	r.Key = message.Key
	r.Group = message.Group
	r.At = asStored(message.At)
	r.Version = q.version
	r.Payload = jsondoc.Overlay(r.Payload, payload)
	r.setState(Queued)
	if message.Wait.state == Held {
		r.setOutcome(message.Wait, now)
	}
	return nil
}

func encodePayload[T any](payload T) ([]byte, error) {
	encoded, err := json.Marshal(payload)
	if err != nil {
		return nil, fail.Usage("outbox: %w", err)
	}
	if len(encoded) > MaxPayload {
		return nil, fail.Usage("outbox: a payload of %d bytes is over the limit of %d; queue a reference to it instead",
			len(encoded), MaxPayload)
	}
	return encoded, nil
}
