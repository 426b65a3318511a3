package gate_test

import (
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/gate"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func fill(q *gate.Queue, now time.Time) (waits []time.Duration) {
	for {
		wait, joined := q.Join(now, time.Second)
		if !joined {
			return waits
		}
		waits = append(waits, wait)
	}
}

func TestQueueLetsABurstThroughAndThenPaces(t *testing.T) {
	t.Parallel()
	var q gate.Queue
	now := Time(RecordedAt)
	waits := fill(&q, now)
	Equal(t, "first waits", waits[:6], []time.Duration{0, 0, 0, 0, time.Second, 2 * time.Second})
	Equal(t, "requests", len(waits), 34)
	Equal(t, "wait at the front", q.JoinFirst(now, time.Second), time.Second)
	Equal(t, "places three paces later", len(fill(&q, now.Add(3*time.Second))), 2)
}

func TestQueueDrainsAfterTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	var q gate.Queue
	now := Time(RecordedAt)
	fill(&q, now.AddDate(4, 0, 0))
	Equal(t, "places at once", len(fill(&q, now)), 0)
	Equal(t, "places a minute later", len(fill(&q, now.Add(time.Minute))), 34)
}
