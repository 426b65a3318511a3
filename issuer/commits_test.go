package issuer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

const source = "made-up/site"

func TestCommits(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		commit := func(sha, message string, paths ...string) time.Time {
			time.Sleep(time.Hour)
			w.AddCommit(source, fixtures.Commit{SHA: sha, Message: message, Paths: paths})
			return time.Now().UTC()
		}
		since := commit("a", "Too old", "pages/old.ts").Add(time.Minute)
		first := commit("b", "Touch both\r\n\r\nA body.", "pages/new.ts", "lib/a&b.ts")
		commit("c", "Touch neither", "pages.md")
		second := commit("d", "Clear \x1b[2J", "lib/a&b.ts")

		commits, err := w.issuer().Commits(t.Context(), source, []string{"pages", "lib/a&b.ts"}, since)
		OK(t, err)
		Equal(t, "commits", commits, []issuer.Commit{
			{SHA: "d", Subject: "Clear \uFFFD[2J", URL: "http://hub.test/made-up/site/commit/d", Date: second},
			{SHA: "b", Subject: "Touch both", URL: "http://hub.test/made-up/site/commit/b", Date: first},
		})
		Equal(t, "commits of any path", len(Must(w.issuer().Commits(t.Context(), source, nil, time.Time{}))), 4)
	})
}

func TestCommitsAreCapped(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		paths := []string{"even", "odd"}
		for n := range 90 {
			time.Sleep(time.Hour)
			w.AddCommit(source, fixtures.Commit{Message: fmt.Sprint(n), Paths: []string{paths[n%2]}})
		}
		commits := Must(w.issuer().Commits(t.Context(), source, paths, time.Time{}))
		Equal(t, "count", len(commits), 20)
		Equal(t, "newest", commits[0].Subject, "89")
		Equal(t, "oldest", commits[19].Subject, "70")
		Equal(t, "requests", len(w.TakeRequests()), 2)
	})
}

func TestCommitsFail(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		_, err := w.issuer().Commits(t.Context(), "../user", nil, time.Time{})
		Fails(t, err, "OWNER/NAME")
		w.Break(fixtures.Fault{Status: 502})
		_, err = w.issuer().Commits(t.Context(), source, nil, time.Time{})
		Fails(t, err, "502")
	})
}
