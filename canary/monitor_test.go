package canary_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// world is a monitor whose clock is five hours west of UTC, and can jump.
type world struct {
	t       *testing.T
	history *canary.History
	monitor *canary.Monitor
	stop    func()
	jump    atomic.Int64

	mu       sync.Mutex
	kind     miniwatch.Kind
	reported []string
}

// inWorld starts the monitor on Sunday 2027-01-03, and passes over its first run.
func inWorld(t *testing.T, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		SleepUntil("2027-01-03T12:00:00Z")
		w := &world{t: t, history: Must(canary.OpenHistory(t.Context(), t.TempDir()))}
		defer w.history.Close()
		w.start()
		defer func() { w.stop() }()
		w.until("2027-01-03T12:01:00Z", "scheduled 01-03 12:00")
		test(w)
	})
}

func (w *world) start() {
	w.monitor = &canary.Monitor{
		History: w.history,
		Poll:    time.Hour,
		Now: func() time.Time {
			return time.Now().Add(time.Duration(w.jump.Load())).In(time.FixedZone("", -5*3600))
		},
		Check: func(context.Context) canary.Verdict {
			time.Sleep(time.Second)
			w.mu.Lock()
			defer w.mu.Unlock()
			switch w.kind {
			case "":
				return canary.Verdict{Status: canary.Pass}
			case "panic":
				w.kind = ""
				panic("boom")
			}
			return canary.Verdict{Status: canary.Fail, Kind: w.kind, Stages: []canary.Stage{{Kind: w.kind}}}
		},
		Report: func(_ context.Context, run canary.Run) error {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.reported = append(w.reported, fmt.Sprint(run.Trigger, " ", run.StartedAt.Format("01-02 15:04")))
			return nil
		},
	}
	ctx, cancel := context.WithCancel(w.t.Context())
	var watcher sync.WaitGroup
	watcher.Go(func() { _ = w.monitor.Watch(ctx) })
	w.stop = func() {
		cancel()
		watcher.Wait()
	}
}

func (w *world) set(kind miniwatch.Kind) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kind = kind
}

func (w *world) until(at string, want ...string) {
	w.t.Helper()
	SleepUntil(at)
	w.mu.Lock()
	defer w.mu.Unlock()
	Equal(w.t, "reports by "+at, strings.Join(w.reported, ", "), strings.Join(want, ", "))
	w.reported = nil
}

func TestRunsOnMondaysAndCatchesUpOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.until("2027-01-12T00:00:00Z", "scheduled 01-04 06:17", "scheduled 01-11 06:17")
		w.stop()
		w.start()
		w.until("2027-01-13T00:00:00Z")
		w.stop()
		SleepUntil("2027-02-03T09:00:00Z")
		w.start()
		w.until("2027-02-08T07:00:00Z", "scheduled 02-03 09:00", "scheduled 02-08 06:17")
	})
}

func TestClockJumps(t *testing.T) {
	inWorld(t, func(w *world) {
		w.until("2027-01-04T06:30:00Z", "scheduled 01-04 06:17")
		w.jump.Store(int64(-2 * time.Hour))
		// The run of 06:17 now lies ahead, so it says nothing of the present, nor of that slot.
		w.until("2027-01-05T00:00:00Z", "extra 01-04 05:17", "scheduled 01-04 06:17")
		w.jump.Store(int64(364 * 24 * time.Hour))
		w.until("2027-01-06T00:00:00Z", "scheduled 01-04 00:17")
		w.jump.Store(0)
		w.until("2027-01-12T00:00:00Z", "extra 01-06 00:17", "scheduled 01-11 06:17")
	})
}

func TestExtraChecks(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set(miniwatch.Markup)
		w.until("2027-01-06T12:00:00Z", "scheduled 01-04 06:17",
			"extra 01-04 06:32", "extra 01-04 07:17", "extra 01-04 12:17",
			"extra 01-05 06:17", "extra 01-06 06:17")
		w.set("")
		w.until("2027-01-10T00:00:00Z", "extra 01-07 06:17")
		w.set(miniwatch.Refused)
		w.until("2027-01-19T00:00:00Z", "scheduled 01-11 06:17", "scheduled 01-18 06:17")
	})
}

func TestUnreachableIsConfirmedFirst(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set(miniwatch.Unreachable)
		w.until("2027-01-04T06:19:00Z")
		w.stop()
		w.start()
		w.until("2027-01-04T06:40:00Z", "confirm 01-04 06:20", "extra 01-04 06:35")
	})
}

func TestSurvivesAPanic(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("panic")
		w.until("2027-01-05T00:00:00Z", "scheduled 01-04 06:32")
	})
}

func TestRunsNeverOverlap(t *testing.T) {
	inWorld(t, func(w *world) {
		start := time.Now()
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() { Must(w.monitor.Run(w.t.Context(), canary.Manual)) })
		}
		callers.Wait()
		Equal(t, "three one-second checks took", time.Since(start), 3*time.Second)
	})
}

func TestKeepsItsScheduleWhenTheHistoryFails(t *testing.T) {
	inWorld(t, func(w *world) {
		OK(w.t, w.history.Close())
		w.set(miniwatch.Markup)
		w.until("2027-01-04T08:00:00Z", "scheduled 01-04 06:17", "extra 01-04 06:32", "extra 01-04 07:17")
	})
}

func TestZeroValuesDoNotPanic(t *testing.T) {
	Fails(t, (&canary.Monitor{}).Watch(t.Context()), "needs a Check")
	_, err := (&canary.History{}).Recent(t.Context(), 1)
	Fails(t, err, "not open")

	synctest.Test(t, func(t *testing.T) {
		checks := 0
		monitor := &canary.Monitor{Poll: time.Hour, Check: func(context.Context) canary.Verdict {
			checks++
			return canary.Verdict{Status: canary.Pass}
		}}
		week, cancel := context.WithTimeout(t.Context(), 7*24*time.Hour)
		defer cancel()
		Equal(t, "the end", monitor.Watch(week), context.DeadlineExceeded)
		Equal(t, "checks in a week with no schedule and no history", checks, 2)
	})
}

func TestChecksWhenAFastClockIsSetRightAfterItsLastRun(t *testing.T) {
	inWorld(t, func(w *world) {
		w.until("2027-01-05T00:00:00Z", "scheduled 01-04 06:17")
		w.jump.Store(int64(6 * 24 * time.Hour))
		w.until("2027-01-12T00:00:00Z", "scheduled 01-11 06:17")
		// That run was a week ago, but its date has come and gone, so the history cannot show it.
		w.jump.Store(0)
		w.until("2027-01-13T00:00:00Z", "extra 01-12 00:17")
	})
}
