package issuer_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

func TestRedirects(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Rename("made-up/renamed")
		w.file("opened 1", failure("a"))
		moved := http.Header{"Location": {"/repos/made-up/renamed/issues/1/comments"}}
		w.Break(fixtures.Fault{Method: "POST", Status: 301, Times: 1, Header: moved})
		w.file("commented 1", failure("a"))
		Equal(t, "issues", w.state(), "open+1")

		elsewhere := fixtures.NewGitHub(time.Now)
		w.network["other.test"] = elsewhere
		w.Break(fixtures.Fault{Status: 307, Header: http.Header{"Location": {"http://other.test/user"}}})
		_, err := w.issuer().File(t.Context(), failure("a"))
		Fails(t, err, "another host")
		Equal(t, "requests elsewhere", len(elsewhere.TakeRequests()), 0)
	})
}

func saying(status int, message string) fixtures.Fault {
	return fixtures.Fault{Status: status, Body: `{"message":"` + message + `"}`}
}

func TestFailures(t *testing.T) {
	in15Minutes := Time("2000-01-01T00:16:00Z") // the report takes the first minute
	exhausted := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(in15Minutes.Unix())}}
	for name, tt := range map[string]struct {
		fault   fixtures.Fault
		kind    miniwatch.Kind
		wait    time.Duration
		refused bool
	}{
		"hourly limit": {
			fault: fixtures.Fault{Status: 403, Header: exhausted},
			kind:  miniwatch.Unreachable, wait: 15 * time.Minute,
		},
		"seconds to wait": {
			fault: fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"120"}}},
			kind:  miniwatch.Unreachable, wait: 2 * time.Minute,
		},
		"date to wait for": {
			fault: fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"Sat, 01 Jan 2000 00:16:00 GMT"}}},
			kind:  miniwatch.Unreachable, wait: 15 * time.Minute,
		},
		"secondary limit": {
			fault: saying(403, "You have exceeded a secondary rate limit"),
			kind:  miniwatch.Unreachable, wait: time.Minute,
		},
		"bad token":      {fault: saying(401, fixtures.GitHubToken), kind: miniwatch.Refused, refused: true},
		"no repository":  {fault: saying(404, "Not Found"), kind: miniwatch.NotFound, refused: true},
		"outage":         {fault: fixtures.Fault{Status: 502}, kind: miniwatch.Unreachable},
		"no answer":      {fault: fixtures.Fault{Hang: true}, kind: miniwatch.Unreachable},
		"half an answer": {fault: fixtures.Fault{Cut: true}, kind: miniwatch.Unreachable},
		"a proxy's page": {fault: fixtures.Fault{Body: "<html>"}, kind: miniwatch.Markup},
		"empty list":     {fault: fixtures.Fault{Status: 200}, kind: miniwatch.Markup},
		"empty issue":    {fault: fixtures.Fault{Path: "/issues/1", Status: 200}, kind: miniwatch.Markup},
		"not created":    {fault: fixtures.Fault{Method: "POST", Status: 200}, kind: miniwatch.Markup},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.setClock(day) // a limit lasts as long, whatever our clock says
				w.Break(tt.fault)
				_, err := w.issuer().File(t.Context(), w.stamp(failure("a")))
				got, ok := errors.AsType[*issuer.Error](err)
				if !ok {
					t.Fatalf("got %v; want an *issuer.Error", err)
				}
				Equal(t, "kind", miniwatch.KindOf(err), tt.kind)
				Equal(t, "wait", max(got.RetryAt.Sub(w.config.Now()), 0), tt.wait)
				Equal(t, "refused", got.Refused(), tt.refused)
				Equal(t, "shows the token", strings.Contains(err.Error(), fixtures.GitHubToken), false)
			})
		})
	}
}

func TestShortLimitIsWaitedOut(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Break(fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"3"}}, Times: 1})
		w.file("opened 1", failure("a"))
	})
}

func TestIssuesAreDisabled(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		OK(t, w.issuer().Verify(t.Context()))
		w.DisableIssues()
		Fails(t, w.issuer().Verify(t.Context()), "turn on issues")
		_, err := w.issuer().File(t.Context(), failure("a"))
		Fails(t, err, "410", "turn on issues")
		refusal, _ := errors.AsType[*issuer.Error](err)
		Equal(t, "refused", refusal.Refused(), true)
	})
}

func TestRetiredAPIVersion(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.RetireAPIVersion()
		w.file("opened 1", failure("a"))

		w.Break(saying(410, "This API version is disabled"))
		err := w.issuer().Verify(t.Context())
		Fails(t, err, "410", "upgrade miniwatch")
		refusal, _ := errors.AsType[*issuer.Error](err)
		Equal(t, "refused", refusal.Refused(), false)
		Equal(t, "blames the settings", strings.Contains(err.Error(), "settings"), false)
	})
}

func TestTokenExpiry(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		now := time.Now().UTC()
		var ahead time.Duration
		w.config.Now = func() time.Time { return time.Now().Add(ahead) }
		reporter := w.issuer()
		for _, tt := range []struct {
			name       string
			said, want time.Time
			ourClock   time.Duration
		}{
			{name: "next week", said: now.Add(7 * day), want: now.Add(7 * day)},
			{name: "the present", said: now},
			{name: "the past", said: now.Add(-day)},
			{name: "the present, to a slow clock", said: now, ourClock: -day},
			{name: "the past, to a fast clock", said: now.Add(7 * day), ourClock: fourYears},
			{name: "tomorrow", said: now.Add(day), want: now.Add(day)},
			{name: "never"},
		} {
			ahead = tt.ourClock
			w.SetTokenExpiry(tt.said)
			OK(t, reporter.Verify(t.Context()))
			Equal(t, tt.name, reporter.TokenExpiry(), tt.want)
		}
	})
}
