package outbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

type plain struct{ N int }

type second struct{ N int }

func (second) PayloadVersion() int { return 2 }

type third struct {
	N     int
	Added string
}

func (*third) PayloadVersion() int { return 3 }

func (*third) Migrate(data json.RawMessage, _ int) (json.RawMessage, error) {
	if string(data) == `{"N":13}` {
		data[0] = '!'
		return nil, errors.New("unlucky")
	}
	return data, nil
}

func put[T any](t *testing.T, store *outbox.Store, key string, payload T) *outbox.Queue[T] {
	q := outbox.NewQueue[T](store, "q")
	Must(q.Enqueue(t.Context(), outbox.Message[T]{Key: key, Payload: payload}))
	return q
}

func deliverAll[T any](t *testing.T, q *outbox.Queue[T]) (sent []T) {
	Must(q.FlushAll(t.Context(), func(_ context.Context, e outbox.Entry[T]) outbox.Outcome {
		sent = append(sent, e.Payload)
		return outbox.Deliver()
	}))
	return sent
}

func TestNewerEntryBlocksOnlyItsKey(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	newer := put(t, store, "a", &third{N: 1, Added: "x"})
	put(t, store, "a", second{N: 2})
	older := put(t, store, "b", second{N: 3})

	Equal(t, "sent", deliverAll(t, older), []second{{N: 3}})
	Equal(t, "states", states(t, older), []string{"held:newer_version", "queued:", "delivered:"})
	Equal(t, "count", Must(older.Stats(t.Context())).NeedNewer, 1)
	Fails(t, older.Drop(t.Context(), 1), "needs a newer miniwatch")
	Fails(t, older.Requeue(t.Context(), 1), "needs a newer miniwatch")
	Equal(t, "untouched", Must(newer.List(t.Context(), outbox.Filter{}))[0].Payload, &third{N: 1, Added: "x"})

	Equal(t, "sent after the upgrade", deliverAll(t, newer), []*third{{N: 2}})
	Equal(t, "states after the upgrade", states(t, newer), []string{"superseded:", "delivered:", "delivered:"})
}

func TestFailedMigrationHoldsThatEntryUntouched(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	original := put(t, store, "a", plain{N: 13})
	put(t, store, "b", "not an object")
	put(t, store, "c", plain{N: 14})
	q := outbox.NewQueue[third](store, "q")

	Equal(t, "sent", deliverAll(t, q), []third{{N: 14}})
	Equal(t, "states", states(t, q), []string{"held:migration_failed", "held:migration_failed", "delivered:"})
	held := Must(original.List(t.Context(), outbox.Filter{}))[0]
	Equal(t, "as its own version reads it", held.Payload, plain{N: 13})
	Contains(t, held.Detail, "unlucky")
}

func TestUnknownFieldsSurviveRewrites(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	put(t, store, "a", json.RawMessage(`{"N":1,"Novel":true}`))
	q := outbox.NewQueue[second](store, "q")
	stored := func() string { return string(Must(q.List(t.Context(), outbox.Filter{}))[0].Raw) }
	Equal(t, "after the default migration", stored(), `{"N":1,"Novel":true}`)
	OK(t, q.Amend(t.Context(), 1, outbox.Message[second]{Key: "b", Payload: second{N: 2}}))
	Equal(t, "after an amendment", stored(), `{"N":2,"Novel":true}`)
}
