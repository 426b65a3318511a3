package outbox_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

// The model is one map: for each key, the submission with the latest time, and
// on a tie the later. The server must end there, although requests land late on
// it, and is never sent an older submission after a newer.
func TestAgreesWithModel(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	root := t.TempDir()
	// Copying an empty store is much quicker than making one.
	OK(t, open(t, root).Close())
	empty := Must(os.ReadFile(filepath.Join(root, "outbox.db")))

	Property(t, func(t *rapid.T) {
		w := &modelWorld{
			t: t, ctx: ctx, root: root, empty: empty, clock: NewClock(noon),
			winners: map[string]message{}, dropped: map[string]bool{},
			stored: map[string]string{}, lastSent: map[string]time.Time{},
		}
		w.moveToEmptyStore()
		defer func() { _ = w.store.Close() }()

		steps := map[string]func(){
			"submit": w.submit, "submit again": w.submit, "submit once more": w.submit,
			"flush": w.flush, "flush again": w.flush, "kill": w.kill, "wait": w.wait,
			"requeue": w.requeue, "drop": w.drop, "reopen": w.reopen,
			"export": w.export, "import": w.importSaved, "restore": w.restore,
		}
		names := rapid.SampledFrom(slices.Sorted(maps.Keys(steps)))
		for range rapid.IntRange(1, Size(25, 120)).Draw(t, "steps") {
			steps[names.Draw(t, "step")]()
		}
		w.calmDown()
		w.check()
	})
}

type modelWorld struct {
	t     *rapid.T
	ctx   context.Context
	root  string
	empty []byte
	clock *Clock

	path  string
	store *outbox.Store
	queue *outbox.Queue[string]
	saved [][]byte

	winners map[string]message
	dropped map[string]bool // keys of which the model then knows only that server and queue must agree

	faults   []string          // what becomes of the next attempts
	stored   map[string]string // the server's payloads, by key
	lastSent map[string]time.Time
	late     []lateRequest
}

type lateRequest struct {
	entry   entry
	landsAt time.Time
}

// Honest times are the seconds 1 to lastSecond of 1970.
const lastSecond = 3

func isAhead(at time.Time) bool { return at.Unix() > lastSecond }

func (w *modelWorld) submit() {
	key := rapid.SampledFrom([]string{"a1", "a2", "b1"}).Draw(w.t, "key")
	m := message{Key: key, Group: key[:1], Payload: fmt.Sprint(rapid.IntRange(0, 2).Draw(w.t, "value"))}
	second := rapid.Int64Range(1, lastSecond+1).Draw(w.t, "at")
	correcting := isAhead(w.winners[key].At)
	switch {
	case second > lastSecond:
		m.At = w.clock.Now().Add(6 * time.Minute)
	case correcting:
		m.At = time.Unix(lastSecond, 0)
	default:
		m.At = time.Unix(second, 0)
	}
	Must(w.queue.Enqueue(w.ctx, m))
	if correcting || !m.At.Before(w.winners[key].At) {
		w.winners[key] = m
	}
}

func (w *modelWorld) flush() {
	fault := rapid.SampledFrom([]string{"late", "none", "refused", "lost", "entry", "group", "everything"})
	w.faults = rapid.SliceOfN(fault, 0, 3).Draw(w.t, "faults")
	if rapid.Bool().Draw(w.t, "all") {
		Must(w.queue.FlushAll(w.ctx, w.handle))
	} else {
		Must(w.queue.Flush(w.ctx, w.handle))
	}
}

func (w *modelWorld) handle(_ context.Context, e entry) outbox.Outcome {
	fault := "none"
	if len(w.faults) > 0 {
		fault = w.faults[0]
		w.faults = w.faults[1:]
	}
	switch fault {
	case "refused":
		return refused
	case "entry", "group", "everything":
		return outbox.Hold(outbox.Scope(fault), fault, "", time.Hour)
	}

	if !isAhead(e.At) && !w.dropped[e.Key] {
		if e.At.Before(w.lastSent[e.Key]) {
			w.t.Errorf("sent %+v after one of %v", e, w.lastSent[e.Key])
		}
		w.lastSent[e.Key] = e.At
	}
	if fault == "late" {
		w.landLate(e, rapid.IntRange(1, 5).Draw(w.t, "minutes late"))
		return down
	}
	w.stored[e.Key] = e.Payload
	if fault == "lost" {
		return down
	}
	return outbox.Deliver()
}

func (w *modelWorld) landLate(e entry, minutes int) {
	landsAt := w.clock.Now().Add(time.Duration(minutes) * time.Minute)
	w.late = append(w.late, lateRequest{entry: e, landsAt: landsAt})
}

func (w *modelWorld) kill() {
	minutes := rapid.IntRange(1, 5).Draw(w.t, "minutes late")
	flushAndDie(w.ctx, w.queue, func(e entry) { w.landLate(e, minutes) })
}

func (w *modelWorld) wait() {
	w.pass(time.Duration(rapid.IntRange(1, 7).Draw(w.t, "minutes")) * time.Minute)
}

func (w *modelWorld) pass(d time.Duration) {
	w.clock.Advance(d)
	var stillOnTheWay []lateRequest
	for _, request := range w.late {
		if request.landsAt.After(w.clock.Now()) {
			stillOnTheWay = append(stillOnTheWay, request)
		} else {
			w.stored[request.entry.Key] = request.entry.Payload
		}
	}
	w.late = stillOnTheWay
}

func (w *modelWorld) requeue() {
	_ = w.queue.Requeue(w.ctx, rapid.Int64Range(1, 5).Draw(w.t, "id")) // refused unless it is the winner
}

func (w *modelWorld) drop() {
	for _, e := range Must(w.queue.List(w.ctx, outbox.Filter{States: outbox.SelectPending, Limit: 1})) {
		Must(0, w.queue.Drop(w.ctx, e.ID))
		w.dropped[e.Key] = true
	}
}

func (w *modelWorld) reopen() {
	Must(0, w.store.Close())
	w.store = Must(outbox.Open(w.ctx, w.path, w.clock.Now))
	w.queue = outbox.NewQueue[string](w.store, "q")
}

func (w *modelWorld) moveToEmptyStore() {
	w.path = filepath.Join(Must(os.MkdirTemp(w.root, "")), "outbox.db")
	Must(0, os.WriteFile(w.path, w.empty, 0o600))
	w.reopen()
}

func (w *modelWorld) export() { w.saved = export(w.ctx, w.store) }

func (w *modelWorld) importSaved() { Must(merge(w.ctx, w.store, w.saved)) }

// restore moves to another store, which gets an earlier backup and then a fresh one.
func (w *modelWorld) restore() {
	fresh := export(w.ctx, w.store)
	w.moveToEmptyStore()
	w.importSaved()
	Must(merge(w.ctx, w.store, fresh))
}

// calmDown lets all that is due happen, with a server that works.
func (w *modelWorld) calmDown() {
	w.faults = nil
	for range 3 {
		Must(w.queue.Flush(w.ctx, w.handle))
		w.pass(time.Hour)
	}
}

func (w *modelWorld) check() {
	latest := map[string]string{}
	for _, e := range Must(w.queue.List(w.ctx, outbox.Filter{States: outbox.SelectLatest})) {
		latest[e.Key] = e.Payload
		if w.stored[e.Key] != e.Payload {
			w.t.Errorf("the server has %q, and the queue's latest is %+v", w.stored[e.Key], e)
		}
	}
	for key, winner := range w.winners {
		if !w.dropped[key] && latest[key] != winner.Payload {
			w.t.Errorf("the queue's latest is %q, want %+v", latest[key], winner)
		}
	}
	stats := Must(w.queue.Stats(w.ctx))
	listed := len(Must(w.queue.List(w.ctx, outbox.Filter{})))
	if stats.Pending()+stats.Resends != 0 || stats.Delivered+stats.Superseded != listed {
		w.t.Errorf("%d entries are listed, and the stats are %+v", listed, stats)
	}
}
