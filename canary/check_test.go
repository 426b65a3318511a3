package canary_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
)

func ExampleCheck() {
	site := fixtures.NewCrosshare(time.Now)
	server := httptest.NewServer(site)
	defer server.Close()
	client, err := scraper.New(scraper.Config{BaseURL: server.URL, Pace: scraper.NoPace})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(canary.Check(context.Background(), client, canary.DefaultMaxAge).Status)

	site.SetMarkup(fixtures.PageChanged)
	fmt.Println(canary.Check(context.Background(), client, canary.DefaultMaxAge).Diagnosis())
	// Output:
	// pass
	// puzzle degraded (markup)
}

func check(t *testing.T, site http.Handler, now func() time.Time) canary.Verdict {
	client := Must(scraper.New(scraper.Config{BaseURL: "http://site.test", Pace: scraper.NoPace, Now: now, Transport: fixtures.Network{"site.test": site}}))
	return canary.Check(t.Context(), client, canary.DefaultMaxAge)
}

func TestDiagnoses(t *testing.T) {
	type site = *fixtures.Crosshare
	markup := func(m fixtures.Markup) func(site) { return func(s site) { s.SetMarkup(m) } }
	fault := func(f fixtures.Fault) func(site) { return func(s site) { s.Break(f) } }
	for name, tt := range map[string]struct {
		change    func(site)
		diagnosis string
		requests  int
	}{
		"healthy":        {func(site) {}, "", 3},
		"harmless":       {markup(fixtures.Harmless), "", 3},
		"14 hours late":  {func(s site) { s.SetDelay(14 * time.Hour) }, "", 4},
		"pack":           {func(s site) { s.Publish(time.Now(), fixtures.Awkward()["pack"]) }, "", 5},
		"stopped":        {func(s site) { s.SetDelay(72 * time.Hour) }, "freshness fail (stale)", 4},
		"entry shape":    {markup(fixtures.ListingJSONChanged), "listing degraded (markup)", 3},
		"cards":          {markup(fixtures.CardsChanged), "listing degraded (markup)", 4},
		"export damaged": {markup(fixtures.ExportDamaged), "export degraded (corrupt)", 3},
		"export gone":    {fault(fixtures.Fault{Path: "/api/", Status: 404}), "export degraded (not_found)", 3},
		"both routes":    {markup(fixtures.PageChanged | fixtures.ExportDamaged), "puzzle fail (markup), export fail (corrupt)", 3},
		"redesigned":     {markup(fixtures.Redesigned), "listing fail (markup)", 1},
		"moved":          {fault(fixtures.Fault{Status: 404}), "listing fail (not_found)", 2},
		"down":           {fault(fixtures.Fault{Status: 503}), "listing fail (unreachable)", 3},
		"page refused":   {fault(fixtures.Fault{Path: "/crosswords/", Status: 403}), "puzzle fail (refused)", 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				SleepUntil("2027-02-01T06:17:00Z") // the first of a month
				s := fixtures.NewCrosshare(time.Now)
				tt.change(s)
				verdict := check(t, s, time.Now)
				Equal(t, "diagnosis", verdict.Diagnosis(), tt.diagnosis)
				Equal(t, "requests", len(s.TakeRequests()), tt.requests)
				if verdict.Status != canary.Pass {
					Contains(t, verdict.String(), "GET http://site.test/", "status ")
				}
			})
		})
	}
}

func TestAwkwardPuzzlesPass(t *testing.T) {
	for name, p := range fixtures.Awkward() {
		site := fixtures.NewCrosshare(time.Now)
		site.Publish(time.Now(), p)
		Equal(t, name, check(t, site, time.Now).Diagnosis(), "")
	}
}

func TestExportThatDisagreesIsCaught(t *testing.T) {
	now := NewClock(RecordedAt).Now
	for found, change := range map[string]func(*fixtures.Puzzle){
		"row 1":  func(p *fixtures.Puzzle) { p.Grid = append([]string{". S E A ."}, p.Grid[1:]...) },
		"clue 1": func(p *fixtures.Puzzle) { p.Across, p.Down = p.Down, p.Across },
		"title":  func(p *fixtures.Puzzle) { p.Title = "Other" },
		"circle": func(p *fixtures.Puzzle) { p.Circled = []int{6} },
	} {
		other, p := fixtures.NewCrosshare(now), fixtures.Daily(now())
		change(&p)
		other.Publish(now(), p)
		site := http.NewServeMux()
		site.Handle("/", fixtures.NewCrosshare(now))
		site.Handle("/api/", other)
		Contains(t, check(t, site, now).String(), "export     degraded  corrupt: expected the .puz to have the page's "+found)
	}
}

func TestEveryRecordedDayPasses(t *testing.T) {
	site := Replay(t)
	for day := Time("2026-10-01T06:17:00Z"); day.Before(Time(RecordedAt)); day = day.AddDate(0, 0, 1) {
		if verdict := check(t, site, func() time.Time { return day }); verdict.Status != canary.Pass {
			t.Errorf("%s:\n%s", day, verdict)
		}
	}
}
