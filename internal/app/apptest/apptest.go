// Package apptest wires the app to all three stand-ins, for tests.
package apptest

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper"
)

// World is the three services, in memory, and a data directory.
type World struct {
	Site    *fixtures.Crosshare
	GitHub  *fixtures.GitHub
	Boards  *fixtures.Boards
	Network fixtures.Network
	Config  app.Config
}

// New returns a world on the given clock.
func New(t testing.TB, now func() time.Time) *World {
	w := &World{Site: fixtures.NewCrosshare(now), GitHub: fixtures.NewGitHub(now), Boards: fixtures.NewBoards(now)}
	w.Network = fixtures.Network{"site.test": w.Site, "hub.test": w.GitHub, "boards.test": w.Boards}
	w.Config = app.Config{
		DataDir:      t.TempDir(),
		CrosshareURL: "http://site.test",
		BoardsURL:    "http://boards.test",
		Pace:         scraper.NoPace,
		Canary: app.CanaryConfig{
			GitHubURL: "http://hub.test",
			Repo:      fixtures.GitHubRepo,
			Token:     fixtures.GitHubToken,
			WriteGap:  time.Nanosecond,
		},
		Now:       now,
		Transport: func(string) http.RoundTripper { return w.Network },
	}
	return w
}

// Open returns an app on the world's settings, which the test closes.
func (w *World) Open(t testing.TB) *app.App { return Open(t, w.Config) }

// Open returns an app that the test closes.
func Open(t testing.TB, config app.Config) *app.App {
	a := testkit.Must(app.New(config))
	t.Cleanup(func() { testkit.OK(t, a.Close()) })
	return a
}

// Join puts the player "me" on the board, as "Solver".
func (w *World) Join(t testing.TB, a *app.App) {
	client := testkit.Must(a.Results.Boards(t.Context()))
	testkit.Must(client.Join(t.Context(), "me", w.Boards.Invite(), "Solver"))
}

// Check runs the app's first watch once, and reports it.
func Check(t testing.TB, a *app.App) watch.Checked {
	return testkit.Must(a.Watches.Check(t.Context()))
}

// Issues describes each issue as "open+2": its state and its number of comments.
func Issues(hub *fixtures.GitHub) string {
	var issues []string
	for _, issue := range hub.Issues() {
		state := "closed"
		if issue.ClosedAt.IsZero() {
			state = "open"
		}
		issues = append(issues, fmt.Sprint(state, "+", len(issue.Comments)))
	}
	return strings.Join(issues, " ")
}

// Body returns the request body of a clean solve of the stand-in's mini.
func Body(day, completedAt time.Time, elapsedMs int) string {
	const body = `{"sourceId":"crosshare_daily_mini","sourcePuzzleId":%q,"publishedOn":%q,"completedAt":%q,` +
		`"elapsedMs":%d,"completionType":"clean","cleanSolveEligible":true}`
	published := day.UTC().Format(time.DateOnly)
	return fmt.Sprintf(body, fixtures.Daily(day).ID, published, completedAt.Format(time.RFC3339Nano), elapsedMs)
}
