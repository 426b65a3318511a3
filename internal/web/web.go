// Package web is the daemon's HTTP API, pages and metrics.
package web

import (
	"context"
	"embed"
	"net/http"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
)

//go:embed assets
var assets embed.FS

// Config sets up the handler.
type Config struct {
	// Token, if set, guards everything but /healthz.
	Token string
	// ReadToken, if set, opens the registry and the metrics, and nothing else.
	ReadToken string
	// MinClient, if set, is the lowest X.Y.Z that may call /v1.
	MinClient string
	// Demo labels the pages as made up.
	Demo bool
}

type server struct {
	app       *app.App
	config    Config
	minClient version
}

// A handler returns its error, to be answered in one place.
type handler func(http.ResponseWriter, *http.Request) error

// api lists the routes of the OpenAPI file.
func (s *server) api(metrics *Metrics) map[string]handler {
	return map[string]handler{
		"GET /healthz":           s.health,
		"GET /metrics":           metrics.handler(s.app),
		"GET /openapi.yaml":      asset("openapi.yaml", "application/yaml"),
		"GET /v1/status":         answer(s.status),
		"GET /v1/months":         answer(s.months),
		"GET /v1/months/{month}": answer(s.listing),
		"GET /v1/puzzles/{when}": s.puzzle,
		"GET /v1/outbox":         answer(s.outbox),
		"POST /v1/outbox/flush":  answer(s.flush),
		"POST /v1/results":       s.submit,
		"GET /v1/standings":      answer(s.standings),
		"GET /v1/widget":         answer(s.widget),
		"GET /v1/canary/runs":    answer(s.runs),
		"POST /v1/canary/runs":   answer(s.runCanary),
	}
}

// New returns the handler for all routes.
func New(a *app.App, metrics *Metrics, config Config) (http.Handler, error) {
	s := &server{app: a, config: config}
	if config.MinClient != "" {
		var ok bool
		if s.minClient, ok = parseVersion(config.MinClient); !ok {
			return nil, fail.Usage("the minimum client %q must be a bare version, such as 1.4.3", config.MinClient)
		}
	}
	routes := http.NewServeMux()
	for pattern, handle := range s.api(metrics) {
		routes.Handle(pattern, s.failWith(s.failJSON, handle))
	}
	for pattern, handle := range map[string]handler{
		"GET /{$}":            s.statusPage,
		"GET /puzzles/{when}": s.puzzlePage,
		"GET /style.css":      asset("style.css", "text/css; charset=utf-8"),
		"POST /run":           button(s.runCanary),
		"POST /flush":         button(s.flush),
	} {
		routes.Handle(pattern, s.failWith(s.failPage, handle))
	}
	routes.Handle("/", s.failWith(s.failJSON, noRoute(routes)))
	return s.guard(routes), nil
}

func (s *server) failWith(fail func(http.ResponseWriter, *http.Request, error), handle handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			fail(w, r, err)
		}
	})
}

func noRoute(routes *http.ServeMux) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		other := r.Clone(context.Background())
		for _, other.Method = range []string{http.MethodGet, http.MethodPost} {
			if _, pattern := routes.Handler(other); pattern != "/" {
				w.Header().Add("Allow", other.Method)
			}
		}
		if w.Header().Get("Allow") != "" {
			return fail.New(miniwatch.WrongMethod, "this route does not take %s; see /openapi.yaml", r.Method)
		}
		return fail.New(scraper.NotFound, "no such route; see /openapi.yaml")
	}
}

func asset(name, contentType string) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		data, err := assets.ReadFile("assets/" + name)
		if err == nil {
			send(w, r, http.StatusOK, contentType, data)
		}
		return err
	}
}
