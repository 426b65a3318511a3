package canary

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/scraper"
)

// afterError keeps a full disk from turning into a stream of requests.
const afterError = 15 * time.Minute

// Monitor runs checks, one at a time, and records them. Set its fields before first use.
type Monitor struct {
	History  *History
	Schedule Schedule
	Check    func(context.Context) Verdict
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

	setUp        sync.Once
	turn, replan chan struct{}
}

func (m *Monitor) init() {
	m.setUp.Do(func() {
		m.turn, m.replan = make(chan struct{}, 1), make(chan struct{}, 1)
		m.Poll, m.Logger = cmp.Or(m.Poll, time.Minute), cmp.Or(m.Logger, slog.New(slog.DiscardHandler))
		if m.Now == nil {
			m.Now = time.Now
		}
	})
}

// Watch runs checks as they come due, until ctx ends.
func (m *Monitor) Watch(ctx context.Context) {
	m.init()
	for ctx.Err() == nil {
		wait, err := m.step(ctx)
		replan := m.replan
		if err != nil && ctx.Err() == nil {
			m.Logger.Error("the canary could not finish a run", "error", err)
			wait, replan = afterError, nil
		}
		select {
		case <-ctx.Done():
		case <-replan:
		case <-time.After(wait):
		}
	}
}

func (m *Monitor) step(ctx context.Context) (wait time.Duration, err error) {
	state, err := m.History.State(ctx)
	if err != nil {
		return 0, err
	}
	now := m.Now()
	at, trigger := m.Schedule.Next(state, now)
	if at.After(now) {
		return min(at.Sub(now), m.Poll), nil
	}
	_, err = m.Run(ctx, trigger)
	return 0, err
}

// Run makes a check now, after any that is under way. If the check was made but
// could not be reported or recorded, it returns both the run and the error. A
// check that ctx cuts short is neither.
func (m *Monitor) Run(ctx context.Context, trigger Trigger) (run Run, err error) {
	m.init()
	select {
	case m.turn <- struct{}{}:
	case <-ctx.Done():
		return Run{}, ctx.Err()
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the run panicked: %v", cause)
		}
		<-m.turn
		select {
		case m.replan <- struct{}{}:
		default:
		}
	}()
	state, err := m.History.State(ctx)
	if err != nil {
		return Run{}, err
	}
	run = Run{ID: rand.Text(), Trigger: trigger, StartedAt: m.Now().UTC(), Quiet: trigger == Extra || trigger == Confirm && state.Last.Quiet}
	if run.Verdict = m.Check(ctx); ctx.Err() != nil {
		return Run{}, ctx.Err()
	}
	// A person who asked is waiting for the answer, so theirs needs no confirming.
	run.Unconfirmed = trigger != Manual && run.Kind == scraper.Unreachable && state.Last.Kind != scraper.Unreachable

	finishing := context.WithoutCancel(ctx)
	if m.Report != nil && !run.Unconfirmed {
		err = m.Report(finishing, run)
	}
	if err = errors.Join(err, m.History.Add(finishing, run)); m.Recorded != nil {
		m.Recorded(ctx, run)
	}
	return run, err
}
