package canary_test

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestBoards(t *testing.T) {
	t.Parallel()
	now := Time(RecordedAt)
	ran := func(purge, reconcile time.Time) func(*fixtures.Boards) {
		return func(b *fixtures.Boards) { b.SetRetention(purge, reconcile) }
	}
	broken := func(f fixtures.Fault) func(*fixtures.Boards) { return func(b *fixtures.Boards) { b.Break(f) } }
	says := func(body string) func(*fixtures.Boards) { return broken(fixtures.Fault{Body: body}) }
	const down, puzzled = "health fail (unreachable)", "health fail (markup)"

	for name, tt := range map[string]struct {
		change    func(*fixtures.Boards)
		diagnosis string
		says      string
		retries   int
	}{
		"healthy":      {change: (*fixtures.Boards).ResumeRetention, says: "2026-12-15 03:07"},
		"just in time": {change: ran(now.Add(-48*time.Hour), now.Add(time.Minute))},
		"one blip":     {change: broken(fixtures.Fault{Drop: true, Times: 1}), retries: 1},
		"too old": {
			change:    ran(now.Add(-49*time.Hour), now),
			diagnosis: "purge fail (stale)",
			says:      "2 days ago",
		},
		"never": {change: ran(now, time.Time{}), diagnosis: "reconcile fail (stale)", says: "never run"},
		"the future": {
			change:    ran(now.Add(time.Hour), now),
			diagnosis: "purge fail (stale)",
			says:      "proves nothing",
		},
		"500":     {change: broken(fixtures.BoardsError(500, "internal_error")), diagnosis: down, retries: 2},
		"a hang":  {change: broken(fixtures.Fault{Hang: true}), diagnosis: down, retries: 2},
		"cut off": {change: broken(fixtures.Fault{Cut: true}), diagnosis: down, retries: 2},
		"429":     {change: broken(fixtures.Fault{Status: 429}), diagnosis: down},
		"404":     {change: broken(fixtures.Fault{Status: 404}), diagnosis: "health fail (not_found)"},
		"403":     {change: broken(fixtures.Fault{Status: 403}), diagnosis: "health fail (refused)"},
		"a page":  {change: says("<html>"), diagnosis: puzzled, says: "not JSON"},
		"null":    {change: says("null"), diagnosis: puzzled, says: "lastPurgeAt"},
		"one key": {change: says(`{"lastPurgeAt":null}`), diagnosis: puzzled, says: "the key lastReconcileAt"},
		"a number": {
			change:    says(`{"lastPurgeAt":17,"lastReconcileAt":null}`),
			diagnosis: puzzled,
			says:      "now integer",
		},
		"a redirect away": {
			change:    broken(fixtures.Fault{Status: 302, Header: http.Header{"Location": {"http://other.test/"}}}),
			diagnosis: puzzled,
			says:      "status: was 200, now 302",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				SleepUntil(RecordedAt)
				server := fixtures.NewBoards(time.Now)
				tt.change(server)
				check := canary.Boards{URL: "http://boards.test/", Transport: fixtures.Network{"boards.test": server}}
				verdict := check.Check(t.Context())
				Equal(t, "diagnosis", verdict.Diagnosis(), tt.diagnosis)
				Contains(t, verdict.String(), tt.says)

				time.Sleep(1000 * time.Hour)
				start := time.Now()
				Equal(t, "replayed", Must(check.Replay(t.Context(), verdict.Evidence)).Diagnosis(), tt.diagnosis)
				Equal(t, "waited", time.Since(start), 0)
				Equal(t, "requests", len(server.TakeRequests()), 1+tt.retries)
			})
		})
	}
}

func TestBoardsChanges(t *testing.T) {
	t.Parallel()
	now := NewClock(RecordedAt).Now
	server := fixtures.NewBoards(now)
	check := canary.Boards{URL: "http://boards.test", Now: now, Transport: fixtures.Network{"boards.test": server}}
	lastPass := check.Check(t.Context())
	Equal(t, "changes", lastPass.Changes, nil)
	Equal(t, "watch", lastPass.Evidence.Watch, canary.BoardsWatch)

	check.Baseline = lastPass.Evidence
	server.Break(fixtures.Fault{Body: `{"purgedAt":"","lastReconcileAt":null}`})
	Equal(t, "changes", check.Check(t.Context()).Changes, []evidence.Change{
		{Where: "lastPurgeAt", Was: "string", Now: "absent"},
		{Where: "purgedAt", Was: "absent", Now: "string"},
	})
}
