// Package web is the daemon's HTTP API, pages and metrics. It reads only
// through the use cases and read models of package app.
package web

import (
	"embed"
	"net/http"
	"sync/atomic"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

//go:embed assets
var assets embed.FS

// Config sets up the handler.
type Config struct {
	// Token, if set, guards everything but /healthz and the stylesheet.
	Token string
	// ReadToken, if set, opens the registry and the metrics, and nothing else.
	ReadToken string
	// MinClient, if set, is the lowest X.Y.Z that may call /v1.
	MinClient string
	// Demo labels the pages as made up.
	Demo bool
}

type server struct {
	app     *app.App
	metrics *Metrics
	guard   *guard
	demo    bool
	mux     *http.ServeMux

	lastFlush atomic.Pointer[flushNote]
}

// A handler returns its error, to be answered in one place.
type handler func(http.ResponseWriter, *http.Request) error

// A failer answers with an error.
type failer func(http.ResponseWriter, *http.Request, error)

type route struct {
	pattern string
	access  access
	handle  handler
}

// apiRoutes are those of the OpenAPI file.
func (s *server) apiRoutes() []route {
	return []route{
		{"GET /healthz", public, s.health},
		{"GET /metrics", shared, s.scrape},
		{"GET /openapi.yaml", private, asset("openapi.yaml", "application/yaml")},
		{"GET /v1/status", private, answer(s.status)},

		{"GET /v1/months", private, answer(s.months)},
		{"GET /v1/months/{month}", private, answer(s.listing)},
		{"GET /v1/puzzles/{when}", private, s.puzzle},
		{"GET /v1/registry", shared, s.registry},
		{"GET /v1/registry/{day}", shared, answer(s.registryEntry)},

		{"POST /v1/results", private, s.submit},
		{"GET /v1/outbox", private, s.outbox},
		{"POST /v1/outbox/flush", private, s.flush},
		{"GET /v1/standings", private, answer(s.standings)},
		{"GET /v1/widget", private, answer(s.widget)},

		{"GET /v1/canary/runs", private, answer(s.runs)},
		{"POST /v1/canary/runs", private, answer(s.runCanary)},
		{"GET /v1/canary/runs/{id}", private, answer(s.run)},
		{"GET /v1/canary/runs/{id}/evidence", private, s.evidence},
	}
}

// pageRoutes have downloads of their own, since a browser cannot send the header that /v1 may ask for.
func (s *server) pageRoutes() []route {
	return []route{
		{"GET /style.css", public, asset("style.css", "text/css; charset=utf-8")},
		{"GET /{$}", private, s.statusPage},
		{"POST /run", private, s.runButton},
		{"POST /flush", private, s.flushButton},

		{"GET /runs", private, s.historyPage},
		{"GET /runs/{id}", private, s.runPage},
		{"GET /runs/{id}/evidence", private, s.evidence},

		{"GET /puzzles/{when}", private, s.puzzlePage},
		{"GET /puzzles/{when}/file", private, s.puzzleFile},
	}
}

// New returns the handler for all routes.
func New(a *app.App, metrics *Metrics, config Config) (http.Handler, error) {
	guard, err := newGuard(config)
	if err != nil {
		return nil, err
	}
	s := &server{app: a, metrics: metrics, guard: guard, demo: config.Demo, mux: http.NewServeMux()}
	for _, each := range s.apiRoutes() {
		s.register(each, s.failWithJSON)
	}
	for _, each := range s.pageRoutes() {
		s.register(each, s.failWithPage)
	}
	s.register(route{pattern: anyPath, access: private, handle: s.noRoute}, s.failAsAccepted)
	return s.mux, nil
}

func (s *server) register(to route, failWith failer) {
	s.mux.HandleFunc(to.pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := s.guard.admit(r, to.access); err != nil {
			s.failAsAccepted(w, r, err)
			return
		}
		if err := to.handle(w, r); err != nil {
			failWith(w, r, err)
		}
	})
}

// anyPath is the pattern that gets what no route takes.
const anyPath = "/"

// noRoute tells a wrong method from a wrong path.
func (s *server) noRoute(w http.ResponseWriter, r *http.Request) error {
	other := r.Clone(r.Context())
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		other.Method = method
		if _, pattern := s.mux.Handler(other); pattern != anyPath {
			w.Header().Add("Allow", method)
		}
	}
	if w.Header().Get("Allow") != "" {
		return fail.New(miniwatch.WrongMethod, "this route does not take %s; see /openapi.yaml", r.Method)
	}
	return errNoRoute
}

var errNoRoute = fail.New(miniwatch.NotFound, "no such route; see /openapi.yaml")

func asset(name, contentType string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		data, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return err
		}
		send(w, r, http.StatusOK, contentType, data)
		return nil
	}
}
