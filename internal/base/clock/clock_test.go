package clock_test

import (
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestAStoredTimeFromTheFutureProvesNothing(t *testing.T) {
	now := Time("2027-01-04T12:00:00Z")
	for name, test := range map[string]struct {
		since   time.Time
		elapsed bool
	}{
		"never":                {time.Time{}, true},
		"two hours ago":        {now.Add(-2 * time.Hour), true},
		"a moment ago":         {now.Add(-time.Minute), false},
		"on a clock just fast": {now.Add(time.Minute), false},
		"tomorrow":             {now.Add(24 * time.Hour), true},
	} {
		Equal(t, "an hour has passed since "+name, clock.Elapsed(now, test.since, time.Hour), test.elapsed)
	}
}
