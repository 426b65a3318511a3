package app_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// inOrder fails the test unless text holds the parts one after another.
func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
		rest = after
	}
}

func TestTheIssueLeadsWithWhoIsHurt(t *testing.T) {
	t.Parallel()
	clock := NewClock(RecordedAt)
	w := apptest.New(t, clock.Now)
	w.Config.Canary.Token = fixtures.ActionsToken
	w.Config.Canary.Labels = []string{"bug", "area: infrastructure"}
	a := w.Open(t)
	commit := func(message, path string) {
		w.GitHub.AddCommit(app.DefaultSourceRepo, fixtures.Commit{Message: message, Paths: []string{path}})
		clock.Advance(time.Hour)
	}
	commit("Before the last pass", "app/pages/dailyminis/page.tsx")
	apptest.Check(t, a)
	clock.Advance(time.Hour)
	commit("Reorder a script tag", "app/pages/dailyminis/page.tsx")
	commit("Mend the footer", "app/components/Footer.tsx")

	w.Site.SetMarkup(fixtures.TagReordered)
	checked := apptest.Check(t, a)

	Equal(t, "status", checked.Status, canary.Fail)
	Equal(t, "suspects", len(checked.Suspects), 1)
	issue := w.GitHub.Issues()[0]
	Equal(t, "labels", issue.Labels, w.Config.Canary.Labels)
	inOrder(t, issue.Body,
		"Crosscue is broken: daily download, Past puzzles",
		"What changed", "script",
		"Suspect commits", "Reorder a script tag",
		"Last pass", "Tue 2026-12-15 13:00 UTC",
		"miniwatch runs "+checked.ID+" --record run.har", "miniwatch canary --replay run.har",
		"<details>", "freshness")
	Equal(t, "the run's issue", Must(a.Runs.Find(t.Context(), checked.ID)).Issue.Number, 1)
}

func TestAReportGoesWithoutSuspectsIfTheirLookupFails(t *testing.T) {
	t.Parallel()
	w, _, a := setUp(t)
	w.GitHub.Break(fixtures.Fault{Path: "/commits", Status: 500})
	w.Site.SetMarkup(fixtures.TagReordered)
	Equal(t, "issue", apptest.Check(t, a).Issue.Number, 1)
}

func TestNoReportHoldsAGridOrAClue(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	for _, markup := range []fixtures.Markup{
		fixtures.PageChanged, fixtures.ExportDamaged, fixtures.ExportPrefixed, fixtures.Redesigned,
	} {
		w.Site.SetMarkup(markup)
		apptest.Check(t, a)
	}
	written := string(Must(json.Marshal(w.GitHub.Issues())))
	written += string(Must(json.Marshal(Must(a.Runs.List(t.Context(), "", 9)))))
	lettersOnly := strings.NewReplacer(" ", "", ",", "", `"`, "", `\`, "").Replace(written)

	mini := fixtures.Daily(clock.Now())
	for _, clue := range mini.Across {
		Equal(t, clue+" is given away", strings.Contains(written, clue), false)
	}
	row := strings.ReplaceAll(mini.Grid[1], " ", "")
	Equal(t, row+" is given away", strings.Contains(lettersOnly, row), false)
}

func TestEvidenceOfTheLastPassAndOfEachDiagnosis(t *testing.T) {
	t.Parallel()
	w, _, a := setUp(t)
	var ids []string
	for _, markup := range []fixtures.Markup{
		0, fixtures.TagReordered, fixtures.TagReordered, fixtures.PageChanged, fixtures.TagReordered,
		0, fixtures.TagReordered,
	} {
		w.Site.SetMarkup(markup)
		ids = append(ids, apptest.Check(t, a).ID)
	}

	var keepers []string
	for _, id := range ids {
		keepers = append(keepers, Must(a.Runs.Find(t.Context(), id)).EvidenceRun)
	}
	Equal(t, "runs that keep the evidence", keepers, []string{"", ids[1], ids[1], ids[3], ids[1], ids[5], ids[6]})
	_, err := a.Runs.Evidence(t.Context(), Must(a.Runs.Find(t.Context(), ids[0])))
	Equal(t, "an earlier pass's evidence is gone", errors.Is(err, miniwatch.NotFound), true)

	w.Site.TakeRequests()
	failure := Must(a.Runs.Find(t.Context(), strings.ToLower(ids[2][:12])))
	replayed := Must(a.Watches.Replay(t.Context(), Must(a.Runs.Evidence(t.Context(), failure))))
	Equal(t, "the replay's diagnosis", replayed.Diagnosis(), failure.Diagnosis())
	Equal(t, "the replay's requests", len(w.Site.TakeRequests()), 0)
	Equal(t, "runs on record", len(Must(a.Runs.List(t.Context(), "", 99)).Runs), len(ids))
}

func TestAChangedIDIsNotedOnOneRunAndShownInStatus(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	apptest.Check(t, a)
	w.Site.Publish(clock.Now(), fixtures.Awkward()["shaded"])
	clock.Advance(time.Hour)

	Contains(t, strings.Join(apptest.Check(t, a).Notes, "\n"), fixtures.Awkward()["shaded"].ID)
	Equal(t, "notes on the run after that", apptest.Check(t, a).Notes, nil)
	Equal(t, "warnings", warnings(t, a), "id_changed")
}

func TestTheBoardsWatchTakesOverTheWorkflowsIssue(t *testing.T) {
	t.Parallel()
	w, clock, crosshare := setUp(t)
	w.GitHub.Add(fixtures.Issue{
		Title: "Challenge Boards maintenance heartbeat is stale",
		Post:  fixtures.Post{Author: fixtures.ActionsBot},
	})
	apptest.Check(t, crosshare)
	Equal(t, "issues after Crosshare's pass", apptest.Issues(w.GitHub), "open+0")

	w.Config.Canary.Watches = []string{"Boards"}
	boards := w.Open(t)
	w.Boards.SetRetention(clock.Now(), time.Time{})
	Equal(t, "kind", apptest.Check(t, boards).Kind, miniwatch.Stale)
	w.Boards.ResumeRetention()
	apptest.Check(t, boards)
	Equal(t, "issues", apptest.Issues(w.GitHub), "closed+2")
}
