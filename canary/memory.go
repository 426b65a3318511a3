package canary

import (
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
)

// memory is the state after a monitor's own last run. It keeps the schedule
// going when there is no history, or that is damaged or its disk is full.
type memory struct {
	mu         sync.Mutex
	state      State
	unrecorded bool
}

func (m *memory) keep(state State, unrecorded bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state = state
	m.unrecorded = unrecorded
}

// recall also reports whether the state is newer than the history's.
func (m *memory) recall() (state State, isNewer bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.state, m.unrecorded
}

// after returns the state that follows s once run has been made.
func (s State) after(run Run) State {
	for _, stored := range []*time.Time{&s.LastScheduled, &s.LastPass, &s.FailingSince} {
		if clock.Ahead(*stored, run.StartedAt) {
			*stored = time.Time{}
		}
	}
	s.Last = run
	if run.Trigger == Scheduled {
		s.LastScheduled = run.StartedAt
	}
	if run.outcome() == passed {
		s.LastPass = run.StartedAt
		s.FailingSince = time.Time{}
	}
	if run.outcome() == failing && s.FailingSince.IsZero() {
		s.FailingSince = run.StartedAt
	}
	return s
}
