package issuer

import (
	"net/http"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
)

// resolution is how closely GitHub's clock can be read: it gives whole
// seconds, and its answer takes a moment to arrive.
const resolution = 2 * time.Second

// answeredAt returns the time by GitHub's clock, or ours if an answer has no date.
func answeredAt(header http.Header, ours time.Time) time.Time {
	date, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		return ours
	}
	return date
}

// clocks is one moment by two clocks. GitHub's is the only one that all
// reporters share, so checks are put in order by that.
type clocks struct {
	ours   time.Time
	gitHub time.Time
	// doubt is how much too early a time may be after it is converted.
	doubt time.Duration
}

func readClocks(header http.Header, ours time.Time) clocks {
	gitHub := answeredAt(header, ours)
	if gitHub.Sub(ours).Abs() <= resolution {
		return clocks{ours: ours, gitHub: ours} // ours is as right, and finer
	}
	return clocks{ours: ours, gitHub: gitHub, doubt: resolution}
}

// convert gives a time of ours by GitHub's clock, and none after the present.
func (c clocks) convert(at time.Time) time.Time {
	age := max(c.ours.Sub(at), 0)
	return c.gitHub.Add(-age)
}

// check is a report, and when it was made by GitHub's clock.
type check struct {
	Report
	made time.Time
}

// date gives reports their times. One that is stamped ahead was made under a
// wrong clock, and is known only to have come before the next.
func (c clocks) date(reports []Report) []check {
	checks := make([]check, len(reports))
	made := c.gitHub
	for n, report := range slices.Backward(reports) {
		if !clock.Ahead(report.At, c.ours) {
			made = c.convert(report.At)
		}
		checks[n] = check{Report: report, made: made}
	}
	return checks
}

// isAfterWrite reports that a marker claims a time after GitHub took it. This
// stays true when the present has passed that time. It cannot allow
// [clock.Slack], as the marker would then outrank real checks for that long.
func isAfterWrite(claimed, written time.Time) bool { return claimed.Sub(written) > resolution }

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
