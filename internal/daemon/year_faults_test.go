package daemon_test

import (
	"fmt"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/base/clock"
)

// longestSkew is how fast the daemon's clock can be.
const longestSkew = 6 * day

func (y *year) oneIn(n int) bool { return y.random.IntN(n) == 0 }

func (y *year) upTo(limit time.Duration) time.Duration {
	return time.Duration(y.random.Int64N(int64(limit)))
}

func (y *year) sleepUpTo(limit time.Duration) { time.Sleep(y.upTo(limit)) }

func (y *year) setClock(skew time.Duration) {
	wasWrong := y.skew.Swap(int64(skew)) != 0
	if wasWrong || skew != 0 {
		y.clockChanges = append(y.clockChanges, time.Now())
		y.skews = append(y.skews, skew)
	}
}

// seemsMadeAt returns when the daemon must take a check to have been made. If its clock was
// fast then, and never went back to before that time, nothing shows that the time was wrong.
func (y *year) seemsMadeAt(checked time.Time) time.Time {
	stamp := checked
	for i, changed := range y.clockChanges {
		if !changed.After(checked) {
			stamp = checked.Add(max(y.skews[i], 0))
		} else if clock.Ahead(stamp, changed.Add(y.skews[i])) {
			return checked
		}
	}
	return stamp
}

func (y *year) mend() {
	y.setClock(0)
	y.Site.Mend()
	y.Site.SetMarkup(0)
	y.Site.SetDelay(0)
	y.Site.SetLatency(0)
	y.GitHub.Mend()
	y.GitHub.SetListLag(0)
	y.Boards.Mend()
	y.Boards.SetMinimum("")
	y.Boards.ResumeRetention()
}

// disturb is a day's share of trouble.
func (y *year) disturb() {
	if y.oneIn(2) {
		y.mend()
	} else {
		y.setClock(time.Duration(y.skew.Load())) // a clock that stays wrong counts as changed
	}
	for _, service := range []*fixtures.Switches{&y.Site.Switches, &y.GitHub.Switches, &y.Boards.Switches} {
		if y.oneIn(10) {
			service.Break(y.networkFault())
		}
	}
	if y.oneIn(5) {
		y.GitHub.SetListLag(y.upTo(10 * time.Minute))
	}
	if y.oneIn(8) {
		y.Boards.LandLate(y.upTo(2 * time.Minute))
	}

	events := y.rareEvents()
	if pick := y.random.IntN(50); pick < len(events) {
		events[pick]()
	}
}

func (y *year) networkFault() fixtures.Fault {
	retryAfter := http.Header{"Retry-After": {fmt.Sprint(y.random.IntN(20_000))}}
	faults := []fixtures.Fault{
		{Status: http.StatusInternalServerError},
		{Hang: true},
		{Drop: true},
		{Cut: true},
		{Status: http.StatusTooManyRequests, Header: retryAfter, Times: 2},
		{Status: http.StatusBadGateway, Landed: true},
		{Drop: true, Landed: true, Method: http.MethodPost},
	}
	return faults[y.random.IntN(len(faults))]
}

func (y *year) rareEvents() []func() {
	restart := func() {
		y.stop()
		y.sleepUpTo(15 * time.Hour)
		y.world.start()
	}
	proxyRefusal := fixtures.Fault{Status: http.StatusForbidden, Body: "Blocked by the proxy", Times: 1}
	return []func(){
		func() { y.Site.SetMarkup(fixtures.Markup(y.random.IntN(32))) },
		func() { y.Site.SetMarkup(fixtures.TagReordered) },
		func() { y.Site.Break(fixtures.Refusal()) },
		func() { y.Site.Break(proxyRefusal) },
		func() { y.Site.SetDelay(14 * time.Hour) },
		func() { y.Site.SetLatency(3 * time.Second) },
		func() { y.Boards.SetMinimum("99.0.0") },
		func() { y.Boards.SetRetention(time.Now(), time.Time{}) },
		func() { y.GitHub.SetCommentCap(2 + y.random.IntN(20)) },
		func() { y.setClock(-y.upTo(10 * time.Hour)) },
		func() { y.setClock(y.upTo(10 * time.Hour)) },
		func() { y.setClock(y.upTo(longestSkew)) },
		restart,
		restart,
		restart,
	}
}
