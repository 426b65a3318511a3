package canary

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// afterPanic keeps a check that always panics from turning into a stream of requests.
const afterPanic = 15 * time.Minute

var errNoCheck = fail.Usage("canary: a Monitor needs a Check")

// Monitor runs one watch's checks, one at a time, and records them. Set its
// fields before first use. Only Check is required.
type Monitor struct {
	// Name tells this watch's runs from the others in History.
	Name  string
	Check func(context.Context) Verdict
	// History keeps the runs. Without one, or while it fails, the monitor goes
	// by what it remembers, and so checks once at each start.
	History  *History
	Schedule Schedule

	// Suspects, if set, is asked about each confirmed failure. lastPass may be zero.
	Suspects func(ctx context.Context, lastPass time.Time) []Suspect
	// Report, if set, gets each confirmed run before it is recorded, so that a
	// crash can repeat a report but not lose one.
	Report func(context.Context, Run) error
	// Recorded, if set, gets each run afterwards.
	Recorded func(context.Context, Run)

	// Poll is how often the wall clock is read again, since a timer stops during
	// a suspend and ignores jumps. It defaults to a minute.
	Poll time.Duration
	// Now defaults to [time.Now], and Logger to none.
	Now    func() time.Time
	Logger *slog.Logger

	setUp  sync.Once
	turn   chan struct{} // held during a run
	replan chan struct{} // tells Watch that a run has changed the state
	memory memory
}

func (m *Monitor) init() {
	m.setUp.Do(func() {
		m.turn = make(chan struct{}, 1)
		m.replan = make(chan struct{}, 1)
		m.Now = clock.OrSystem(m.Now)
		if m.Poll <= 0 {
			m.Poll = time.Minute
		}
		if m.Logger == nil {
			m.Logger = slog.New(slog.DiscardHandler)
		}
	})
}

// Watch runs checks as they come due, and returns ctx's error when that ends.
func (m *Monitor) Watch(ctx context.Context) error {
	if m == nil || m.Check == nil {
		return errNoCheck
	}
	m.init()
	var lastReading time.Time
	for ctx.Err() == nil {
		now := m.Now().UTC()
		due, trigger := m.Schedule.Next(m.State(ctx), now)
		// If the clock was set back, the last run may be older than its date says.
		if due.After(now) && clock.Ahead(lastReading, now) {
			due = now
			trigger = Extra
		}
		lastReading = now
		if due.After(now) {
			m.nap(ctx, due.Sub(now))
			continue
		}
		run, err := m.Run(ctx, trigger)
		if err != nil && ctx.Err() == nil {
			m.Logger.Error("the canary could not finish a run", "watch", m.Name, "error", err)
		}
		if run.ID == "" {
			_ = clock.Sleep(ctx, afterPanic)
		}
	}
	return ctx.Err()
}

func (m *Monitor) nap(ctx context.Context, limit time.Duration) {
	select {
	case <-ctx.Done():
	case <-m.replan:
	case <-time.After(min(limit, m.Poll)):
	}
}

// State returns what the past runs say of the present.
func (m *Monitor) State(ctx context.Context) State {
	if m == nil {
		return State{}
	}
	m.init()
	remembered, isNewer := m.memory.recall()
	if isNewer {
		return remembered
	}
	stored, err := m.History.State(ctx, m.Name, m.Now())
	if err != nil {
		return remembered // the next run's attempt to record itself names the fault
	}
	return stored
}

// Running reports whether a check is under way.
func (m *Monitor) Running() bool {
	if m == nil {
		return false
	}
	m.init()
	return len(m.turn) > 0
}

// Run makes a check now, after any that is under way. If the check was made but
// could not be reported or recorded, it returns both the run and the error. A
// check that ctx cuts short is neither reported nor recorded.
func (m *Monitor) Run(ctx context.Context, trigger Trigger) (run Run, err error) {
	if m == nil || m.Check == nil {
		return Run{}, errNoCheck
	}
	m.init()
	select {
	case m.turn <- struct{}{}:
	case <-ctx.Done():
		return Run{}, ctx.Err()
	}
	defer m.endTurn()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the run panicked: %v", cause)
		}
	}()

	before := m.State(ctx)
	checked := m.check(ctx, trigger, before)
	if ctx.Err() != nil {
		return Run{}, ctx.Err()
	}
	return checked, m.finish(ctx, checked, before)
}

func (m *Monitor) endTurn() {
	<-m.turn
	select {
	case m.replan <- struct{}{}:
	default:
	}
}

func (m *Monitor) check(ctx context.Context, trigger Trigger, before State) Run {
	run := Run{ID: rand.Text(), Watch: m.Name, Trigger: trigger, StartedAt: m.Now().UTC()}
	run.Verdict = m.Check(ctx)

	confirmsQuietRun := trigger == Confirm && before.Last.Quiet
	run.Quiet = trigger == Extra || confirmsQuietRun

	// A person who asked is waiting for the answer, so theirs needs no confirming.
	newlyUnreachable := run.Kind == miniwatch.Unreachable && before.Last.Kind != miniwatch.Unreachable
	run.Unconfirmed = newlyUnreachable && trigger != Manual

	if m.Suspects != nil && run.outcome() == failing {
		run.Suspects = m.Suspects(ctx, before.LastPass)
	}
	return run
}

// finish reports and records a run, even if ctx ends meanwhile.
func (m *Monitor) finish(ctx context.Context, run Run, before State) error {
	finishing := context.WithoutCancel(ctx)
	var reportErr, recordErr error
	if m.Report != nil && !run.Unconfirmed {
		reportErr = m.Report(finishing, run)
	}
	if m.History != nil {
		recordErr = m.History.Add(finishing, run)
	}
	m.memory.keep(before.after(run), recordErr != nil)
	if m.Recorded != nil {
		m.Recorded(ctx, run)
	}
	return errors.Join(reportErr, recordErr)
}
