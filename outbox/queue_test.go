package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

type (
	message = outbox.Message[string]
	entry   = outbox.Entry[string]
)

var down = outbox.Retry(errors.New("down"))

func open(t *testing.T, dir string) *outbox.Store {
	store := Must(outbox.Open(t.Context(), filepath.Join(dir, "outbox.db"), nil))
	t.Cleanup(func() { OK(t, store.Close()) })
	return store
}

// filled returns a queue of payloads, each grouped by its first letter.
func filled(t *testing.T, payloads ...string) *outbox.Queue[string] {
	q := outbox.NewQueue[string](open(t, t.TempDir()), "q")
	for _, payload := range payloads {
		Must(q.Enqueue(t.Context(), message{Key: payload, Group: payload[:1], Payload: payload}))
	}
	return q
}

func states[T any](t *testing.T, q *outbox.Queue[T]) (states []string) {
	for _, e := range Must(q.List(t.Context(), outbox.Filter{})) {
		states = append(states, string(e.State)+":"+e.Reason)
	}
	return states
}

// server delivers every payload but those that it has another answer for.
type server struct {
	answers map[string]outbox.Outcome
	seen    []string
}

func (s *server) handle(_ context.Context, e entry) outbox.Outcome {
	s.seen = append(s.seen, e.Payload)
	if e.Payload == "panic" {
		panic("boom")
	}
	for _, key := range []string{e.Payload, "*"} {
		if outcome, ok := s.answers[key]; ok {
			return outcome
		}
	}
	return outbox.Deliver()
}

func TestOutcomesTouchOnlyTheirScope(t *testing.T) {
	q := filled(t, "a1", "a2", "b1", "c1", "d1", "panic", "e1")
	s := &server{answers: map[string]outbox.Outcome{
		"a1": outbox.Hold(outbox.ThisGroup, "token", "", time.Hour), "b1": down,
		"c1": outbox.Reject("never", ""), "d1": outbox.Hold(outbox.ThisEntry, "clock", "", time.Hour),
	}}
	Equal(t, "delivered", Must(q.Flush(t.Context(), s.handle)), 1)
	Equal(t, "states", states(t, q), []string{"held:token", "held:token", "queued:retrying", "rejected:never", "held:clock", "held:handler_panicked", "delivered:"})
	stats := Must(q.Stats(t.Context()))
	Equal(t, "counts", []int{stats.Queued, stats.Held, stats.Rejected, stats.Delivered}, []int{1, 4, 1, 1})

	s = &server{}
	Must(q.Flush(t.Context(), s.handle))
	Equal(t, "sent before anything is due", s.seen, nil)
	OK(t, q.Release(t.Context(), outbox.ThisGroup, "a"))
	Must(q.Flush(t.Context(), s.handle))
	Equal(t, "sent after the release", s.seen, []string{"a1", "a2"})
}

func TestOutageIsProbedWithOneEntryAndDropsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var payloads []string
		for i := range 50 {
			payloads = append(payloads, fmt.Sprint("a", i))
		}
		q := filled(t, payloads...)
		var (
			up       atomic.Bool
			attempts atomic.Int64
		)
		ctx, stop := context.WithCancel(t.Context())
		defer synctest.Wait()
		defer stop()
		go func() {
			_ = q.Run(ctx, func(context.Context, entry) outbox.Outcome {
				if attempts.Add(1); up.Load() {
					return outbox.Deliver()
				}
				return down
			})
		}()
		time.Sleep(3 * time.Hour)
		if n := attempts.Load(); n < 12 || n > 28 {
			t.Errorf("%d attempts in three hours, want about one each 15 minutes", n)
		}
		up.Store(true)
		time.Sleep(16 * time.Minute)
		stats := Must(q.Stats(t.Context()))
		Equal(t, "delivered and activeHolds", []int{stats.Delivered, len(stats.Holds)}, []int{50, 0})
	})
}

func TestEntriesThatAlwaysFailBlockNoOther(t *testing.T) {
	q := filled(t, "x1", "x2", "x3", "good")
	s := &server{answers: map[string]outbox.Outcome{"x1": down, "x2": down, "x3": down}}
	for range 3 {
		Must(q.FlushAll(t.Context(), s.handle))
	}
	Equal(t, "the good entry", states(t, q)[3], "delivered:")
}

func TestSubmissionDuringFlightIsSentAfterIt(t *testing.T) {
	q := filled(t, "k")
	s := &server{}
	Must(q.Flush(t.Context(), func(ctx context.Context, e entry) outbox.Outcome {
		Must(q.Enqueue(ctx, message{Key: "k", Payload: "newer"}))
		return s.handle(ctx, e)
	}))
	Equal(t, "sent", s.seen, []string{"k", "newer"})
	Equal(t, "states", states(t, q), []string{"delivered:", "delivered:"})
}

func TestConcurrentSendersSendEachOnce(t *testing.T) {
	dir := t.TempDir()
	var (
		workers sync.WaitGroup
		sent    atomic.Int64
	)
	for range 4 {
		q := outbox.NewQueue[string](open(t, dir), "q")
		for range 8 {
			workers.Go(func() {
				for range 5 {
					Must(q.Enqueue(t.Context(), message{Payload: "x"}))
				}
				Must(q.Flush(t.Context(), func(context.Context, entry) outbox.Outcome {
					sent.Add(1)
					return outbox.Deliver()
				}))
			})
		}
	}
	workers.Wait()
	Equal(t, "sends", sent.Load(), 160)
}

func TestAmendedEntryCompetesUnderItsNewKey(t *testing.T) {
	q := filled(t, "draft", "final")
	Must(q.Flush(t.Context(), (&server{answers: map[string]outbox.Outcome{"draft": down}}).handle))
	OK(t, q.Amend(t.Context(), 1, message{Key: "final", Payload: "earlier"}))
	Equal(t, "states", states(t, q), []string{"superseded:", "delivered:"})
	Fails(t, q.Requeue(t.Context(), 1), "entry 2 is newer")
	Fails(t, q.Drop(t.Context(), 2), "it was delivered")
	Equal(t, "no entry", errors.Is(q.Drop(t.Context(), 3), outbox.ErrNoEntry), true)
}
