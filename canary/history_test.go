package canary_test

import (
	"errors"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func openHistory(t *testing.T) *canary.History {
	history := Must(canary.OpenHistory(t.Context(), t.TempDir()))
	t.Cleanup(func() { OK(t, history.Close()) })
	return history
}

func runAt(id, watch string, trigger canary.Trigger, status canary.Status, at string) canary.Run {
	verdict := canary.Verdict{Status: status}
	return canary.Run{ID: id, Watch: watch, Trigger: trigger, StartedAt: Time(at), Verdict: verdict}
}

func TestWatchesHaveSeparateStates(t *testing.T) {
	t.Parallel()
	ctx, history := t.Context(), openHistory(t)
	OK(t, history.Add(ctx, runAt("A", "site", canary.Scheduled, canary.Fail, "2027-01-04T06:17:00Z")))
	OK(t, history.Add(ctx, runAt("B", "server", canary.Scheduled, canary.Pass, "2027-01-04T07:23:00Z")))

	site := Must(history.State(ctx, "site", Time("2027-01-05T00:00:00Z")))
	Equal(t, "last run", site.Last.ID, "A")
	Equal(t, "failing since", site.FailingSince, Time("2027-01-04T06:17:00Z"))
	Equal(t, "last pass", site.LastPass, time.Time{})
}

func TestARunUnderAFastClockIsNeverBelieved(t *testing.T) {
	t.Parallel()
	ctx, history := t.Context(), openHistory(t)
	OK(t, history.Add(ctx, runAt("A", "", canary.Scheduled, canary.Pass, "2027-01-04T06:17:00Z")))
	OK(t, history.Add(ctx, runAt("B", "", canary.Scheduled, canary.Fail, "2027-01-11T06:17:00Z"))) // on the 7th
	next := func(now string) (time.Time, canary.Trigger) {
		return canary.Schedule{}.Next(Must(history.State(ctx, "", Time(now))), Time(now))
	}

	due, trigger := next("2027-01-08T00:00:00Z")
	Equal(t, "once the clock is right", []any{due, trigger}, []any{Time("2027-01-08T00:00:00Z"), canary.Extra})
	OK(t, history.Add(ctx, runAt("C", "", canary.Extra, canary.Fail, "2027-01-08T00:00:00Z")))
	due, _ = next("2027-01-08T00:01:00Z")
	Equal(t, "the first recheck", due, Time("2027-01-08T00:15:00Z"))
	_, trigger = next("2027-01-11T06:18:00Z")
	Equal(t, "on the true Monday", trigger, canary.Scheduled)
}

func TestFindTakesTheStartOfAnID(t *testing.T) {
	t.Parallel()
	ctx, history := t.Context(), openHistory(t)
	OK(t, history.LinkIssue(ctx, canary.Issue{Number: 7, URL: "https://hub.test/7"}, "ABC"))
	OK(t, history.Add(ctx, runAt("ABC", "", canary.Manual, canary.Fail, "2027-01-04T06:17:00Z")))
	OK(t, history.Add(ctx, runAt("ABD", "", canary.Manual, canary.Pass, "2027-01-04T06:18:00Z")))

	Equal(t, "the issue linked before the run was added", Must(history.Find(ctx, "ABC")).Issue.Number, 7)
	_, err := history.Find(ctx, "AB")
	Fails(t, err, "several runs")
	_, err = history.Find(ctx, "Z")
	Equal(t, "not found", errors.Is(err, miniwatch.NotFound), true)
}
