//go:build linux

package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// Nothing listens here: what is measured must come from the data directory.
const site = "http://127.0.0.1:9"

// today lies ten years after the stand-in's first mini.
var today = time.Date(2030, time.April, 20, 12, 0, 0, 0, time.UTC)

var (
	nearEmpty = sync.OnceValue(func() string { return filled(1, 1) })
	oneYear   = sync.OnceValue(func() string { return filled(365, 10_000) })
	tenYears  = sync.OnceValue(func() string { return filled(3650, 100_000) })
)

// filled returns a data directory with that many days of minis, a canary run
// for each week, and results shared among as many players as it takes for each
// to have solved every day.
func filled(days, results int) (dir string) {
	dir = newDir()
	now := func() time.Time { return today }
	network := fixtures.Network{strings.TrimPrefix(site, "http://"): fixtures.NewCrosshare(now)}
	a := must(app.New(app.Config{
		DataDir:      dir,
		CrosshareURL: site,
		Pace:         scraper.NoPace,
		Now:          now,
		Transport:    func(string) http.RoundTripper { return network },
	}))
	defer a.Close()

	var solves []string
	for n := range days {
		day := today.AddDate(0, 0, -n)
		_, _, err := a.Puzzles.Puzzle(ctx, day.Format(time.DateOnly), archive.Default)
		check(err)
		solves = append(solves, apptest.Body(day, day, 91_000))
		if n%7 == 0 {
			must(a.Watches.Check(ctx))
		}
	}
	for done := 0; done < results; done += days {
		player := "me"
		if done > 0 {
			player = fmt.Sprint("p", done)
		}
		bodies := strings.Join(solves[:min(days, results-done)], "\n")
		must(a.Results.SubmitBodies(ctx, player, strings.NewReader(bodies)))
	}
	return dir
}
