package web

import (
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func TestErrors(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.Site.Publish(s.clock.Now(), fixtures.Awkward()["pack"])
	s.Site.Publish(Time("2026-12-01T00:00:00Z"), fixtures.Awkward()["barred"])
	s.Site.Break(fixtures.Fault{Path: "/2026/10", Status: 501})
	s.Site.Break(fixtures.Fault{Path: "/2026/9", Body: "new"})
	for _, tt := range []struct {
		route, body string
		status      int
		kind        string
	}{
		{"GET /v1/puzzles/someday", "", 400, "usage"},
		{"GET /v1/puzzles/today", "", 403, "withheld"},
		{"GET /v1/puzzles/2026-12-16", "", 404, "not_found"},
		{"GET /v1/puzzles/2026-12-01?format=puz", "", 422, "unsupported"},
		{"GET /v1/puzzles/2026-12-01?format=pdf", "", 400, "usage"},
		{"GET /v1/months/2026-10", "", 503, "unreachable"},
		{"GET /v1/months/2026-09", "", 502, "markup"},
		{"GET /v1/registry?since=soon", "", 400, "usage"},
		{"GET /v1/registry?format=xml", "", 400, "usage"},
		{"GET /v1/registry/2025-01-01", "", 404, "not_found"},
		{"GET /v1/canary/runs?limit=1001", "", 400, "usage"},
		{"GET /v1/canary/runs?watch=weather", "", 400, "usage"},
		{"POST /v1/canary/runs?watch=weather", "", 400, "usage"},
		{"GET /v1/canary/runs/NOSUCHRUN", "", 404, "not_found"},
		{"GET /v1/outbox?limit=0", "", 400, "usage"},
		{"GET /v1/outbox?after=-1", "", 400, "usage"},
		{"GET /v1/standings", "", 404, "no_credentials"},
		{"GET /v1/nothing", "", 404, "not_found"},
		{"GET /nothing", "", 404, "not_found"},
		{"GET /v1/results", "", 405, "method"},
		{"POST /v1/results", "{", 400, "invalid"},
		{"POST /v1/results?player=../x", s.solve(1), 400, "usage"},
		{"POST /v1/results", strings.Replace(s.solve(1), "91000", "5", 1), 422, "ineligible"},
		{"POST /v1/results", strings.Repeat(" ", 1<<20+1), 413, "too_large"},
	} {
		body, _ := s.call(tt.status, tt.route, tt.body)
		Contains(t, body, `{"error":{"kind":"`+tt.kind+`","message":"`)
	}
}

func TestPuzzleFormatsAndETags(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	want := Must(puzzle.Decode([]byte(s.get("/v1/puzzles/today"))))
	for _, format := range []string{"json", "puz", "IPUZ"} {
		route := "GET /v1/puzzles/" + want.ID + "?format=" + format
		body, header := s.call(200, route, "")
		Equal(t, format, Must(puzzle.Decode([]byte(body))), want)
		s.call(304, route, "", "If-None-Match: W/"+header.Get("ETag"))
	}

	_, fresh := s.call(200, "GET /v1/puzzles/newest", "")
	s.clock.Advance(2 * time.Hour)
	s.Site.Break(fixtures.Refusal())
	body, _ := s.call(200, "GET /v1/puzzles/newest", "", "If-None-Match: "+fresh.Get("ETag"))
	Contains(t, body, `"stale":true`, `"kind":"refused"`)
	s.get("/healthz")
}

func TestRegistry(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.check(canary.CrosshareWatch) // which reads this month and the last
	s.Site.TakeRequests()
	days := func(query string) int {
		return len(Decode[app.RegistryEntries]([]byte(s.get("/v1/registry" + query))).Entries)
	}

	Equal(t, "all days", days(""), 45)
	Equal(t, "days since December", days("?since=2026-12"), 15)
	for _, name := range []string{"2026-12-03", "madeUpMiniOf20261203"} {
		Contains(t, s.get("/v1/registry/"+name), `{"date":"2026-12-03","id":"madeUpMiniOf20261203"`)
	}
	csv := s.get("/v1/registry?format=CSV&since=2026-12")
	Contains(t, csv, "date,id,firstSeenAt,formerIds\n2026-12-01,madeUpMiniOf20261201,")
	sql := s.get("/v1/registry?format=sql&since=2026-12")
	Contains(t, sql, "CREATE TABLE", "'madeUpMiniOf20261215'")
	lacks(t, sql, "2026-11-30")
	Equal(t, "requests to Crosshare", len(s.Site.TakeRequests()), 0)
}

func TestRunsOfEachWatch(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.call(200, "POST /v1/canary/runs", "")
	answer, _ := s.call(200, "POST /v1/canary/runs?watch=boards", "")
	ofBoards := Decode[canary.Run]([]byte(answer))
	watchesIn := func(query string) (names []string) {
		for _, run := range Decode[app.RunList]([]byte(s.get("/v1/canary/runs" + query))).Runs {
			names = append(names, run.Watch)
		}
		return names
	}

	Equal(t, "all", watchesIn(""), []string{"boards", "crosshare"})
	Equal(t, "one watch", watchesIn("?watch=crosshare"), []string{"crosshare"})
	Equal(t, "the latest", watchesIn("?limit=1"), []string{"boards"})
	Contains(t, s.get("/v1/canary/runs/"+ofBoards.ID), `"headline":"Challenge Boards is healthy"`)
}

func TestEvidenceGivesTheVerdictAgain(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	formerPass := s.check("")
	s.check("")
	first := s.breakTheApp()
	second := s.check("")

	for _, runs := range []string{"/v1/canary/runs/", "/runs/"} {
		_, header := s.call(302, "GET "+runs+second.ID+"/evidence", "")
		Equal(t, "a repeat leads to", header.Get("Location"), runs+first.ID+"/evidence")
		s.call(404, "GET "+runs+formerPass.ID+"/evidence", "")
	}
	har, header := s.call(200, "GET /v1/canary/runs/"+first.ID+"/evidence", "")
	Equal(t, "the file", header.Get("Content-Disposition"), "attachment; filename=run.har")
	replayed := Must(s.app.Watches.Replay(t.Context(), Must(evidence.Read(strings.NewReader(har)))))
	Equal(t, "the replay", replayed.Diagnosis(), first.Diagnosis())
}

func TestWidgetAndStatusPageUseOnlyWhatIsStored(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.Site.Skip(s.clock.Now().AddDate(0, 0, -2))
	s.call(202, "POST /v1/results", "["+s.solve(1)+","+s.solve(3)+"]")
	Contains(t, s.get("/v1/widget"),
		`{"version":1,"streak":{"current":1,"best":1},"today":null,"leaderboard":null,"freshness":{"stale":true`)
	s.get("/")
	Equal(t, "requests", len(s.Site.TakeRequests())+len(s.Boards.TakeRequests()), 0)

	s.get("/v1/puzzles/today")
	Contains(t, s.get("/v1/widget"), `"current":2`, `"route":"/solve/madeUpMiniOf20261215","status":"new"`)
	s.call(202, "POST /v1/results", s.solve(0))
	Contains(t, s.get("/v1/widget"), `"current":3`, `"status":"solved"`)
	s.clock.Advance(day)
	Contains(t, s.get("/v1/widget"), `"current":3`, `"today":null`)
}
