package outbox_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

func TestOutcomesTouchOnlyTheirScope(t *testing.T) {
	t.Parallel()
	q := filled(t, "a1", "a2", "b1", "c1", "d1", "panic", "e1")
	s := &server{answers: map[string]outbox.Outcome{
		"a1": outbox.Hold(outbox.ThisGroup, "token", "", time.Hour),
		"b1": down,
		"c1": outbox.Reject("never", ""),
		"d1": outbox.Hold(outbox.ThisEntry, "clock", "", time.Hour),
	}}
	Equal(t, "delivered", Must(q.Flush(t.Context(), s.handle)), 1)
	Equal(t, "states", states(t, q), []string{
		"held:token", "held:token", "queued:retrying", "rejected:never",
		"held:clock", "held:handler_panicked", "delivered:",
	})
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
	t.Parallel()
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
				attempts.Add(1)
				if up.Load() {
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
		Equal(t, "delivered and holds", []int{stats.Delivered, len(stats.Holds)}, []int{50, 0})
	})
}

func TestEntriesThatAlwaysFailBlockNoOther(t *testing.T) {
	t.Parallel()
	q := filled(t, "x1", "x2", "x3", "good")
	s := &server{answers: map[string]outbox.Outcome{"x1": down, "x2": down, "x3": down}}
	for range 3 {
		Must(q.FlushAll(t.Context(), s.handle))
	}
	Equal(t, "the good entry", states(t, q)[3], "delivered:")
}

func TestSubmissionDuringFlightIsSentAfterIt(t *testing.T) {
	t.Parallel()
	q := filled(t, "k")
	s := &server{}
	Must(q.Flush(t.Context(), func(ctx context.Context, e entry) outbox.Outcome {
		Must(q.Enqueue(ctx, message{Key: "k", Payload: "newer"}))
		return s.handle(ctx, e)
	}))
	Equal(t, "sent", s.seen, []string{"k", "newer"})
	Equal(t, "states", states(t, q), []string{"delivered:", "delivered:"})
	Equal(t, "resends", Must(q.Stats(t.Context())).Resends, 0)
}

func TestConcurrentSendersSendEachOnce(t *testing.T) {
	t.Parallel()
	var (
		workers sync.WaitGroup
		mu      sync.Mutex
		sends   = map[string]int{}
	)
	count := func(_ context.Context, e entry) outbox.Outcome {
		mu.Lock()
		defer mu.Unlock()
		sends[e.Payload]++
		return outbox.Deliver()
	}
	dir := t.TempDir()
	want := map[string]int{}
	for store := range 4 {
		q := outbox.NewQueue[string](open(t, dir), "q")
		for worker := range 8 {
			own := map[string]int{}
			for n := range 5 {
				own[fmt.Sprint(store, worker, n)] = 1
			}
			maps.Copy(want, own)
			workers.Go(func() {
				for payload := range own {
					Must(q.Enqueue(t.Context(), message{Payload: payload}))
				}
				Must(q.Flush(t.Context(), count))
			})
		}
	}
	workers.Wait()
	Equal(t, "sends of each payload", sends, want)
}

func TestAmendedEntryCompetesUnderItsNewKey(t *testing.T) {
	t.Parallel()
	q := filled(t, "draft", "final")
	s := &server{answers: map[string]outbox.Outcome{"draft": down}}
	Must(q.Flush(t.Context(), s.handle))
	OK(t, q.Amend(t.Context(), 1, message{Key: "final", Payload: "earlier"}))
	Equal(t, "states", states(t, q), []string{"superseded:", "delivered:"})
	Fails(t, q.Requeue(t.Context(), 1), "entry 2 is newer")
	Fails(t, q.Drop(t.Context(), 2), "it was delivered")
	Equal(t, "no entry", errors.Is(q.Drop(t.Context(), 3), outbox.ErrNoEntry), true)
}

func TestRetryAfterEarnsANewEntryNoProbe(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	Must(m.Enqueue(t.Context(), message{Payload: "first"}, message{Payload: "second"}))
	Equal(t, "sent", m.flush(down.After(time.Hour)), []string{"first"})

	m.restart()
	m.clock.Advance(59 * time.Minute)
	Must(m.Enqueue(t.Context(), message{Payload: "third"}))
	Equal(t, "sent within the hour", m.deliver(), nil)
	Equal(t, "firm", m.stats().Holds[0].Firm, true)

	m.clock.Advance(time.Minute)
	Equal(t, "sent after it", m.deliver(), []string{"second", "third", "first"})
}

func TestPlainOutageEarnsANewEntryAProbe(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	Must(m.Enqueue(t.Context(), message{Payload: "first"}))
	m.flush(down)
	Must(m.Enqueue(t.Context(), message{Payload: "second"}))
	Equal(t, "sent", m.deliver(), []string{"second"})
}

func TestHoldKeepsItsValue(t *testing.T) {
	t.Parallel()
	type refusal struct{ Client string }
	m := newMachine(t)
	hold := outbox.Hold(outbox.ThisGroup, "too_old", "", time.Hour)
	OK(t, m.Hold(t.Context(), "g", hold.With(refusal{Client: "linux/1.0.0"})))
	m.restart()

	var got refusal
	Equal(t, "has a value", Must(m.Holds(t.Context()))[0].Value(&got), true)
	Equal(t, "value", got.Client, "linux/1.0.0")
	Equal(t, "holds that something waits for", m.stats().Holds, nil)

	OK(t, m.Hold(t.Context(), "g", hold))
	Equal(t, "has a value when renewed without", Must(m.Holds(t.Context()))[0].Value(&got), false)
}

func TestStatsShowTheSender(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.submit("x")
	Equal(t, "before", m.stats().Sender, nil)
	Must(m.Flush(t.Context(), func(context.Context, entry) outbox.Outcome {
		want := &outbox.Sender{PID: os.Getpid(), Since: Time(noon), ActiveAt: Time(noon)}
		Equal(t, "at work", m.stats().Sender, want)
		m.clock.Advance(time.Hour)
		want.Stalled = true
		Equal(t, "suspended", m.stats().Sender, want)
		return outbox.Deliver()
	}))
	Equal(t, "after", m.stats().Sender, nil)
}

func TestNothingIsSentFromAFileThatLeftItsPath(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	// The second entry is the first of a batch of two.
	for _, sendsBefore := range []int{0, 1, 2} {
		m := newMachine(t)
		Must(m.Enqueue(t.Context(), message{}, message{}, message{}, message{}))
		sends := 0
		removeWhenDue := func() {
			if sends == sendsBefore {
				OK(t, os.Remove(filepath.Join(m.dir, "outbox.db")))
			}
		}
		removeWhenDue()
		_, err := m.FlushAll(t.Context(), func(context.Context, entry) outbox.Outcome {
			sends++
			removeWhenDue()
			return outbox.Deliver()
		})
		Fails(t, err, "was deleted or replaced")
		Equal(t, "sends", sends, sendsBefore)
	}
}

func TestWrongCallsReturnErrors(t *testing.T) {
	t.Parallel()
	closed := open(t, t.TempDir())
	OK(t, closed.Close())
	var noContext context.Context
	for name, c := range map[string]struct {
		queue *outbox.Queue[string]
		ctx   context.Context
	}{
		"nil queue":    {queue: nil, ctx: t.Context()},
		"zero queue":   {queue: &outbox.Queue[string]{}, ctx: t.Context()},
		"nil store":    {queue: outbox.NewQueue[string](nil, "q"), ctx: t.Context()},
		"zero store":   {queue: outbox.NewQueue[string](&outbox.Store{}, "q"), ctx: t.Context()},
		"closed store": {queue: outbox.NewQueue[string](closed, "q"), ctx: t.Context()},
		"nil context":  {queue: filled(t), ctx: noContext},
	} {
		for method, err := range callEachMethod(c.ctx, c.queue) {
			Equal(t, name+": "+method, miniwatch.KindOf(err), miniwatch.Usage)
		}
	}
}

func callEachMethod(ctx context.Context, q *outbox.Queue[string]) map[string]error {
	handle := (&server{}).handle
	errs := map[string]error{
		"Amend":   q.Amend(ctx, 1, message{}),
		"Requeue": q.Requeue(ctx, 1),
		"Drop":    q.Drop(ctx, 1),
		"Hold":    q.Hold(ctx, "", outbox.Hold(outbox.Everything, "", "", 0)),
		"Release": q.Release(ctx, outbox.Everything, ""),
		"Run":     q.Run(ctx, handle),
		"Wait":    q.Wait(ctx, 0),
	}
	_, errs["Enqueue"] = q.Enqueue(ctx, message{})
	_, errs["EnqueueAll"] = q.EnqueueAll(ctx, numbered(1))
	_, errs["Flush"] = q.Flush(ctx, handle)
	_, errs["FlushAll"] = q.FlushAll(ctx, handle)
	_, errs["List"] = q.List(ctx, outbox.Filter{})
	_, errs["Stats"] = q.Stats(ctx)
	_, errs["Holds"] = q.Holds(ctx)
	_, errs["Changes"] = q.Changes(ctx, "", "")
	_, errs["Purge"] = q.Purge(ctx, time.Time{})
	errs["Entries"] = lastError(q.Entries(ctx, outbox.Filter{}))
	errs["EntriesByID"] = lastError(q.EntriesByID(ctx, slices.Values([]int64{1})))
	return errs
}

func lastError(entries iter.Seq2[entry, error]) (last error) {
	for _, err := range entries {
		last = err
	}
	return last
}

func TestWrongArgumentsDoNoHarm(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	m := newMachine(t)
	m.submit("x")

	_, err := m.Flush(ctx, nil)
	Fails(t, err, "needs a handler")
	_, err = m.EnqueueAll(ctx, nil)
	Fails(t, err, "is nil")
	_, err = m.List(ctx, outbox.Filter{States: 99})
	Fails(t, err, "not a Selection")
	_, err = m.Enqueue(ctx, message{Key: "\xff"})
	Fails(t, err, "UTF-8")
	_, err = m.Enqueue(ctx, message{At: time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC)})
	Fails(t, err, "years 1 to 9999")
	Equal(t, "entries of no IDs", idsOf(m.EntriesByID(ctx, nil)), nil)

	m.flush(outbox.Retry(nil))
	Equal(t, "after a retry with no error", m.states(), []string{"queued:retrying"})

	var none *outbox.IDList
	none.Add(1)
	Equal(t, "a nil list", slices.Collect(none.All()), nil)
	OK(t, (&outbox.Store{}).Close())
}

func TestCloseCallsWhatWasRegisteredOnce(t *testing.T) {
	t.Parallel()
	store := open(t, t.TempDir())
	store.OnClose(func() error { return errors.New("called") })
	Fails(t, store.Close(), "called")
	OK(t, store.Close())
}

func TestABatchGetsItsIDsInOrderAndRanksAnyKey(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	keys := []string{"nul\x00a", "nul\x00b", `"\`, "<\u2028😀>", "1", "1.0"}
	for n := range 70 {
		keys = append(keys, fmt.Sprint("k", n))
	}
	batch := func(payload string) (messages []message) {
		for _, key := range keys {
			messages = append(messages, message{Key: key, Group: key[:1], Payload: payload})
		}
		return messages
	}

	entries := Must(m.Enqueue(t.Context(), slices.Concat(batch("first"), batch("second"))...))
	entries = append(entries, Must(m.Enqueue(t.Context(), batch("third")...))...)

	for i, stored := range Must(m.List(t.Context(), outbox.Filter{})) {
		Equal(t, "the key of entry "+fmt.Sprint(stored.ID), stored.Key, entries[i].Key)
		Equal(t, "the id", stored.ID, entries[i].ID)
	}
	Equal(t, "superseded", m.stats().Superseded, 2*len(keys))
	Equal(t, "queued", m.stats().Queued, len(keys))
	Equal(t, "sent", m.deliver(), slices.Repeat([]string{"third"}, len(keys)))
}
