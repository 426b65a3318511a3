package web

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/internal/watch"
)

const day = 24 * time.Hour

// site is the handler on loopback, with both watches, stand-ins and a clock that starts on 2026-12-15.
type site struct {
	*apptest.World
	t     *testing.T
	clock *Clock
	app   *app.App
	url   string
}

func serve(t *testing.T, config Config) *site {
	s := newSite(t)
	s.start(config)
	return s
}

// newSite is [serve] without its last step, which is start.
func newSite(t *testing.T) *site {
	s := &site{t: t, clock: NewClock(RecordedAt)}
	s.World = apptest.New(t, s.clock.Now)
	s.Config.Canary.Watches = []string{canary.CrosshareWatch, canary.BoardsWatch}
	return s
}

func (s *site) start(config Config) {
	metrics := NewMetrics()
	counted := s.Config
	counted.Transport = metrics.Count(counted.Transport)
	s.app = apptest.Open(s.t, counted)
	s.t.Cleanup(Must(s.app.DataDir.Claim(s.t.Context())))
	server := httptest.NewServer(Must(New(s.app, metrics, config)))
	s.t.Cleanup(server.Close)
	s.url = server.URL
}

// request makes one such as "GET /", with headers such as "Host: x".
func (s *site) request(route, body string, headers ...string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	req := Must(http.NewRequest(method, s.url+path, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	return req
}

// call sends a request, follows no redirect, and checks the status.
func (s *site) call(status int, route, body string, headers ...string) (string, http.Header) {
	s.t.Helper()
	resp, err := http.DefaultTransport.RoundTrip(s.request(route, body, headers...))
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

// page asks as a browser does, and returns the HTML with each stretch of white space as one space.
func (s *site) page(status int, path string) string {
	s.t.Helper()
	body, header := s.call(status, "GET "+path, "", "Accept: text/html")
	Equal(s.t, "the type of "+path, header.Get("Content-Type"), "text/html; charset=utf-8")
	return strings.Join(strings.Fields(body), " ")
}

// press posts a form, and returns where it leads.
func (s *site) press(path string) string {
	s.t.Helper()
	_, header := s.call(303, "POST "+path, "")
	return header.Get("Location")
}

func (s *site) solve(daysAgo int) string {
	solved := s.clock.Now().AddDate(0, 0, -daysAgo)
	return apptest.Body(solved, solved, 91000)
}

// check runs a watch and reports the run.
func (s *site) check(name string) watch.Checked {
	return Must(Must(s.app.Watches.Named(name)).Check(s.t.Context()))
}

// breakTheApp changes Crosshare in a way that breaks Crosscue, with a commit to blame, and runs the canary.
func (s *site) breakTheApp() watch.Checked {
	s.GitHub.AddCommit(app.DefaultSourceRepo, fixtures.Commit{
		Message: "Tidy the attributes of the data script",
		Paths:   []string{"app/pages/dailyminis/month.tsx"},
	})
	s.Site.SetMarkup(fixtures.TagReordered)
	return s.check(canary.CrosshareWatch)
}

// record adds runs to the history, as another process would.
func (s *site) record(runs ...canary.Run) {
	history := Must(canary.OpenHistory(s.t.Context(), s.Config.DataDir))
	defer history.Close()
	for _, run := range runs {
		OK(s.t, history.Add(s.t.Context(), run))
	}
}

// madeUpRun is of Crosshare's watch. Its id is its time.
func madeUpRun(at time.Time, status canary.Status) canary.Run {
	run := canary.Run{
		ID:        at.Format("20060102T150405"),
		Watch:     canary.CrosshareWatch,
		Trigger:   canary.Scheduled,
		StartedAt: at,
	}
	run.Status = status
	if status != canary.Pass {
		run.Kind = "unreachable"
	}
	run.Stages = []canary.Stage{{Name: "listing", Status: status, Kind: run.Kind, Detail: "made up"}}
	return run
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("found %q in:\n%s", part, text)
		}
	}
}
