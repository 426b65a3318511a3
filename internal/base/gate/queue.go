package gate

import (
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

const (
	// burst is how many requests go at once after a quiet spell.
	burst = 4
	// maxWaiting is how many requests may wait for their turn.
	maxWaiting = 30
)

// ErrFull is our own doing, so its kind says nothing of the site.
var ErrFull = fail.New(miniwatch.TooSoon, "too many requests to Crosshare are waiting their turn; try again shortly")

// Queue is a leaky bucket: each request adds one to its level, and each pace
// that passes takes one away. It is a plain value, so that it can be stored.
type Queue struct {
	Level float64
	// At is when the level was measured.
	At time.Time
}

// Join adds a request and returns its wait. If the queue is full it adds
// nothing, and returns false. Either way the queue has changed.
func (q *Queue) Join(now time.Time, pace time.Duration) (wait time.Duration, joined bool) {
	q.drain(now, pace)
	if q.Level+1 > burst+maxWaiting {
		return 0, false
	}
	return q.add(pace), true
}

// JoinFirst adds a request that waits for one pace at most. The requests that
// come after it make up the time.
func (q *Queue) JoinFirst(now time.Time, pace time.Duration) time.Duration {
	q.drain(now, pace)
	return min(q.add(pace), pace)
}

// drain measures from now on, so a clock that was set back stops the queue only once.
func (q *Queue) drain(now time.Time, pace time.Duration) {
	passed := max(now.Sub(q.At), 0)
	q.Level = max(q.Level-float64(passed)/float64(pace), 0)
	q.At = now
}

func (q *Queue) add(pace time.Duration) time.Duration {
	q.Level++
	turns := max(q.Level-burst, 0)
	return time.Duration(turns * float64(pace))
}
