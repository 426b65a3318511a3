package canary_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/canary/evidence"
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

func checkAt(t *testing.T, site http.Handler, at string) canary.Verdict {
	return canary.Check(t.Context(), clientFor(site, at), canary.DefaultMaxAge)
}

// siteChange is something that happens to the stand-in.
type siteChange func(*fixtures.Crosshare)

func markup(m fixtures.Markup) siteChange { return func(s *fixtures.Crosshare) { s.SetMarkup(m) } }
func fault(f fixtures.Fault) siteChange   { return func(s *fixtures.Crosshare) { s.Break(f) } }
func delay(d time.Duration) siteChange    { return func(s *fixtures.Crosshare) { s.SetDelay(d) } }

func publishPack(s *fixtures.Crosshare) { s.Publish(time.Now(), fixtures.Awkward()["pack"]) }

func TestDiagnoses(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		change    siteChange
		diagnosis string
		requests  int
	}{
		"healthy":       {change: markup(0), requests: 3},
		"harmless":      {change: markup(fixtures.Harmless), requests: 3},
		"14 hours late": {change: delay(14 * time.Hour), requests: 4},
		"pack":          {change: publishPack, requests: 5},
		"stopped": {
			change:    delay(72 * time.Hour),
			diagnosis: "freshness fail (stale)",
			requests:  4,
		},
		"entry shape": {
			change:    markup(fixtures.ListingJSONChanged),
			diagnosis: "listing degraded (markup)",
			requests:  3,
		},
		"cards": {
			change:    markup(fixtures.CardsChanged),
			diagnosis: "listing degraded (markup)",
			requests:  4,
		},
		"export damaged": {
			change:    markup(fixtures.ExportDamaged),
			diagnosis: "export degraded (corrupt)",
			requests:  3,
		},
		"export gone": {
			change:    fault(fixtures.Fault{Path: "/api/", Status: 404}),
			diagnosis: "export degraded (not_found)",
			requests:  3,
		},
		"both routes": {
			change:    markup(fixtures.PageChanged | fixtures.ExportDamaged),
			diagnosis: "puzzle fail (markup), export fail (corrupt)",
			requests:  3,
		},
		"redesigned": {
			change:    markup(fixtures.Redesigned),
			diagnosis: "listing fail (markup)",
			requests:  1,
		},
		"moved": {
			change:    fault(fixtures.Fault{Status: 404}),
			diagnosis: "listing fail (not_found)",
			requests:  2,
		},
		"down": {
			change:    fault(fixtures.Fault{Status: 503}),
			diagnosis: "listing fail (unreachable)",
			requests:  3,
		},
		"page refused": {
			change:    fault(fixtures.Fault{Path: "/crosswords/", Status: 403}),
			diagnosis: "puzzle fail (refused)",
			requests:  2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				SleepUntil("2027-02-01T06:17:00Z") // the first of a month
				site := fixtures.NewCrosshare(time.Now)
				tt.change(site)
				verdict := canary.Check(t.Context(), retryingClient(site), canary.DefaultMaxAge)
				Equal(t, "diagnosis", verdict.Diagnosis(), tt.diagnosis)
				Equal(t, "requests", len(site.TakeRequests()), tt.requests)
				if verdict.Status != canary.Pass {
					Contains(t, verdict.String(), "GET http://site.test/", "status ")
				}
			})
		})
	}
}

// retryingClient returns a client that waits and tries again, on the system's clock.
func retryingClient(site http.Handler) *scraper.Client {
	network := fixtures.Network{"site.test": site}
	return Must(scraper.New(scraper.Config{BaseURL: "http://site.test", Transport: network}))
}

func TestAwkwardPuzzlesPass(t *testing.T) {
	t.Parallel()
	for name, p := range fixtures.Awkward() {
		Equal(t, name, checkAt(t, withToday(p), RecordedAt).Diagnosis(), "")
	}
}

func TestExportThatDisagreesIsCaught(t *testing.T) {
	t.Parallel()
	for found, change := range map[string]func(*fixtures.Puzzle){
		"row 1":  func(p *fixtures.Puzzle) { p.Grid = append([]string{". S E A ."}, p.Grid[1:]...) },
		"clue 1": func(p *fixtures.Puzzle) { p.Across, p.Down = p.Down, p.Across },
		"title":  func(p *fixtures.Puzzle) { p.Title = "Other" },
		"circle": func(p *fixtures.Puzzle) { p.Circled = []int{6} },
	} {
		other := fixtures.Daily(Time(RecordedAt))
		change(&other)
		site := http.NewServeMux()
		site.Handle("/", standIn())
		site.Handle("/api/", withToday(other))
		Contains(t, checkAt(t, site, RecordedAt).String(),
			"export     degraded  corrupt: expected the .puz to have the page's "+found)
	}
}

func TestEveryRecordedDayPasses(t *testing.T) {
	t.Parallel()
	site := Replay(t)
	first := Time("2026-10-01T06:17:00Z")
	for n := range Size(31, 76) {
		day := stamp(first.AddDate(0, 0, n))
		if verdict := checkAt(t, site, day); verdict.Status != canary.Pass {
			t.Errorf("%s:\n%s", day, verdict)
		}
	}
}

func TestReplayIsTheSameWithNoWait(t *testing.T) {
	t.Parallel()
	briefWait := http.Header{"Retry-After": {"3"}}
	for name, trouble := range map[string]fixtures.Fault{
		"one 500":      {Status: 500, Times: 1},
		"always 500":   {Status: 500, Path: "/api/"},
		"a brief wait": {Status: 429, Header: briefWait, Times: 1},
		"always wait":  {Status: 503, Header: briefWait, Path: "/crosswords/"},
		"a hang":       {Hang: true, Path: "/2026/11"},
		"cut off":      {Cut: true, Path: "/api/"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				SleepUntil("2026-12-31T23:59:59Z") // the check ends in another year
				site := fixtures.NewCrosshare(time.Now)
				site.Break(trouble)
				check := canary.Crosshare{Client: retryingClient(site), Contract: contract.Crosscue()}
				live := check.Check(t.Context())
				site.TakeRequests()

				time.Sleep(1000 * time.Hour)
				start := time.Now()
				replayed := Must(check.Replay(t.Context(), live.Evidence))
				Equal(t, "diagnosis", replayed.Diagnosis(), live.Diagnosis())
				Equal(t, "kind", replayed.Kind, live.Kind)
				Equal(t, "waited", time.Since(start), 0)
				Equal(t, "requests", site.TakeRequests(), nil)
			})
		})
	}
}

func TestWrongCalls(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	client := clientFor(standIn(), RecordedAt)
	for name, verdict := range map[string]canary.Verdict{
		"no client":       canary.Check(ctx, nil, 0),
		"a zero client":   canary.Crosshare{Client: &scraper.Client{}}.Check(ctx),
		"a zero contract": canary.Crosshare{Client: client, Contract: &contract.Contract{}}.Check(ctx),
		"no address":      canary.Boards{}.Check(ctx),
		"no step":         canary.RunSteps(ctx),
		"a zero step":     canary.RunSteps(ctx, canary.Step{}),
	} {
		Equal(t, name, verdict.Status, canary.Fail)
		Equal(t, name, verdict.Kind, miniwatch.Usage)
	}
	for _, recording := range []*evidence.Recording{nil, {}, {Watch: canary.BoardsWatch, Site: "http://site.test"}} {
		_, err := canary.Crosshare{}.Replay(ctx, recording)
		Equal(t, "kind", miniwatch.KindOf(err), miniwatch.Usage)
	}
	Equal(t, "a zero verdict", canary.Verdict{}.String()+canary.Verdict{}.Diagnosis(), "")
}

func ExampleCrosshare() {
	site := fixtures.NewCrosshare(time.Now)
	site.SetMarkup(fixtures.ExportPrefixed)
	server := httptest.NewServer(site)
	defer server.Close()
	client, err := scraper.New(scraper.Config{BaseURL: server.URL, Pace: scraper.NoPace})
	if err != nil {
		log.Fatal(err)
	}

	check := canary.Crosshare{Client: client, Contract: contract.Crosscue()}
	verdict := check.Check(context.Background())
	fmt.Println(verdict.Headline())
	fmt.Println(verdict.Changes[0])

	// Would the app work if it passed over what comes before the header?
	mended := strings.Replace(check.Contract.String(), "skipsPreamble: false", "skipsPreamble: true", 1)
	check.Contract, err = contract.Read(strings.NewReader(mended))
	if err != nil {
		log.Fatal(err)
	}
	replayed, err := check.Replay(context.Background(), verdict.Evidence)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(replayed.Headline())
	// Output:
	// Crosscue is broken: daily download, Past puzzles, Boards eligibility
	// .puz: signature: was at byte 2, now at byte 5
	// Crosscue is unaffected
}
