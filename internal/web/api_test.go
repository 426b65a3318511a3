package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type site struct {
	*apptest.World
	t     *testing.T
	clock *Clock
	app   *app.App
	url   string
}

func serve(t *testing.T, config Config) *site {
	s := &site{t: t, clock: NewClock(RecordedAt)}
	s.World = apptest.New(t, s.clock.Now)
	metrics := NewMetrics()
	s.Config.Transport = metrics.Count(s.Config.Transport)
	s.app = s.Open(t)
	t.Cleanup(Must(s.app.DataDir.Claim(t.Context())))
	server := httptest.NewServer(Must(New(s.app, metrics, config)))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

// call makes a request such as "GET /", with headers such as "Host: x", and checks its status.
func (s *site) call(status int, route, body string, headers ...string) (string, http.Header) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req := Must(http.NewRequest(method, s.url+path, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if req.Header.Set(name, value); name == "Host" {
			req.Host = value
		}
	}
	resp, err := http.DefaultClient.Do(req)
	OK(s.t, err)
	defer resp.Body.Close()
	answer := string(Must(io.ReadAll(resp.Body)))
	if resp.StatusCode != status {
		s.t.Errorf("%s %q: status %d, want %d: %s", route, headers, resp.StatusCode, status, answer)
	}
	return answer, resp.Header
}

func (s *site) get(path string) string {
	s.t.Helper()
	body, _ := s.call(200, "GET "+path, "")
	return body
}

func (s *site) solve(daysAgo int) string {
	day := s.clock.Now().AddDate(0, 0, -daysAgo)
	return apptest.Body(day, day, 91000)
}

func TestErrors(t *testing.T) {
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
		{"GET /v1/months/2026-10", "", 503, "unreachable"},
		{"GET /v1/months/2026-09", "", 502, "markup"},
		{"GET /v1/standings", "", 404, "no_credentials"},
		{"GET /v1/nothing", "", 404, "not_found"},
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

func TestGuardsWithoutAToken(t *testing.T) {
	s := serve(t, Config{})
	s.call(200, "GET /v1/status", "", "Host: LOCALHOST:1")
	s.call(200, "GET /v1/status", "", "Host: [::1]:8617")
	s.call(403, "GET /v1/status", "", "Host: localhost.example.org")
	s.call(403, "POST /v1/results", s.solve(0), "Origin: http://example.org")
	s.call(403, "POST /run", "", "Sec-Fetch-Site: same-site")
	s.call(200, "POST /v1/canary/runs", "", "Origin: "+s.url)
	_, header := s.call(429, "POST /v1/canary/runs", "")
	Equal(t, "Retry-After", header.Get("Retry-After"), "60")
	Equal(t, "requests to Crosshare", len(s.Site.TakeRequests()), 3)
}

func TestGuardsWithAToken(t *testing.T) {
	s := serve(t, Config{Token: "sesame"})
	for _, path := range []string{"/", "/metrics", "/v1/status", "/puzzles/today", "/nothing"} {
		s.call(401, "GET "+path, "")
		s.call(401, "GET "+path, "", "Authorization: Bearer sesam")
	}
	s.call(200, "GET /healthz", "", "Host: example.org")
	s.call(200, "GET /v1/status", "", "Authorization: bearer sesame", "Host: example.org")
	s.call(200, "GET /", "", "Authorization: Basic OnNlc2FtZQ==")
	s.call(403, "POST /v1/outbox/flush", "", "Authorization: Bearer sesame", "Origin: http://example.org")
}

func TestMinimumClient(t *testing.T) {
	s := serve(t, Config{MinClient: "1.4.3"})
	for _, client := range []string{"", "ios/1.4.2", "9.0.0", "ios/v9.0.0", "ios/9.0.0-rc.1", "ios/9.0"} {
		body, _ := s.call(426, "GET /v1/widget", "", "X-Crosscue-Client: "+client)
		Contains(t, body, `"code":"client_too_old"`)
	}
	for _, client := range []string{"ios/1.4.3", "ios/1.10.0/extra"} {
		s.call(200, "GET /v1/widget", "", "X-Crosscue-Client: "+client)
	}
	for _, path := range []string{"/", "/healthz", "/metrics"} {
		s.get(path)
	}
}

func TestWidgetAndStatusPageUseOnlyWhatIsStored(t *testing.T) {
	s := serve(t, Config{})
	s.Site.Skip(s.clock.Now().AddDate(0, 0, -2))
	s.call(202, "POST /v1/results", "["+s.solve(1)+","+s.solve(3)+"]")
	Contains(t, s.get("/v1/widget"), `{"version":1,"streak":{"current":1,"best":1},"today":null,"leaderboard":null,"freshness":{"stale":true`)
	s.get("/")
	Equal(t, "requests", len(s.Site.TakeRequests())+len(s.Boards.TakeRequests()), 0)

	s.get("/v1/puzzles/today")
	Contains(t, s.get("/v1/widget"), `"current":2`, `"route":"/solve/madeUpMiniOf20261215","status":"new"`)
	s.call(202, "POST /v1/results", s.solve(0))
	Contains(t, s.get("/v1/widget"), `"current":3`, `"status":"solved"`)
	s.clock.Advance(24 * time.Hour)
	Contains(t, s.get("/v1/widget"), `"current":3`, `"today":null`)
}

func TestMetrics(t *testing.T) {
	s := serve(t, Config{})
	s.Site.SetMarkup(fixtures.PageChanged)
	s.call(200, "POST /v1/canary/runs", "")
	s.call(202, "POST /v1/results", s.solve(0))
	s.clock.Advance(time.Minute)
	metrics := s.get("/metrics")
	Contains(t, metrics, `miniwatch_canary_health{health="degraded"} 1`, `miniwatch_canary_failure{kind="markup"} 1`,
		`miniwatch_upstream_requests_total{code="200",service="crosshare"} 3`, `miniwatch_canary_stage_duration_seconds{stage="export"}`,
		`miniwatch_outbox_entries{queue="results",state="queued"} 1`, `miniwatch_outbox_oldest_age_seconds{queue="results"} 60`)
	rules := Must(os.ReadFile(filepath.Join(Root(), "docs", "deploy", "alerts.yml")))
	for _, name := range regexp.MustCompile(`miniwatch_\w+`).FindAllString(string(rules), -1) {
		Contains(t, metrics, "# TYPE "+name+" ")
	}
}
