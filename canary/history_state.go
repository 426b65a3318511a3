package canary

import (
	"context"
	"errors"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// State reads a watch's state as of now.
func (h *History) State(ctx context.Context, watch string, now time.Time) (State, error) {
	search := stateSearch{earliest: now}
	err := h.db().Snapshot(ctx, func(c *sqlite.Conn) error {
		runs, err := sqlite.All(c, h.scanRun, selectRuns+latestOfWatch, watch, 1)
		if err != nil || len(runs) == 0 {
			return err
		}
		search.state.Last = runs[0]
		return search.readTimes(c, watch)
	})
	return search.state, err
}

// stateSearch goes back through a watch's runs, the latest first, for the times of a [State].
type stateSearch struct {
	state State
	// earliest is the earliest of now and the starts seen so far. A run that was
	// recorded before those, but is dated after them, was made under a fast clock.
	earliest     time.Time
	sawPass      bool
	hasScheduled bool
}

var errSearchDone = errors.New("all the times are found")

func (s *stateSearch) readTimes(c *sqlite.Conn, watch string) error {
	// This spares reading every run of a watch that no daemon has ever run.
	err := c.Row("SELECT EXISTS (SELECT 1 FROM runs WHERE watch = ? AND cause = 'scheduled')", watch).
		Scan(&s.hasScheduled)
	if err != nil {
		return err
	}
	err = c.Each(s.visit, "SELECT started, cause, outcome FROM runs WHERE watch = ? ORDER BY stamp DESC", watch)
	if errors.Is(err, errSearchDone) {
		return nil
	}
	return err
}

func (s *stateSearch) visit(row sqlite.Row) error {
	var started time.Time
	var trigger Trigger
	var ended outcome
	if err := row.Scan(sqlite.Time(&started), &trigger, &ended); err != nil {
		return err
	}
	if !clock.Ahead(started, s.earliest) {
		s.believe(started, trigger, ended)
	}
	if started.Before(s.earliest) {
		s.earliest = started
	}
	if ended == passed {
		s.sawPass = true
	}

	needsScheduled := s.hasScheduled && s.state.LastScheduled.IsZero()
	if needsScheduled || s.state.LastPass.IsZero() {
		return nil
	}
	return errSearchDone
}

func (s *stateSearch) believe(started time.Time, trigger Trigger, ended outcome) {
	if trigger == Scheduled && s.state.LastScheduled.IsZero() {
		s.state.LastScheduled = started
	}
	if ended == passed && s.state.LastPass.IsZero() {
		s.state.LastPass = started
	}
	if ended == failing && !s.sawPass {
		s.state.FailingSince = started
	}
}
