package web

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper"
)

// Metrics counts requests. All else is read from the status at each scrape, so
// it is right after a restart.
type Metrics struct{ requests *prometheus.CounterVec }

// NewMetrics returns empty counts.
func NewMetrics() *Metrics {
	return &Metrics{prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "miniwatch_upstream_requests_total", Help: "Requests to other services, by status; 0 is no answer.",
	}, []string{"service", "code"})}
}

// Count wraps an [app.Config.Transport], which may be nil.
func (m *Metrics) Count(transports func(string) http.RoundTripper) func(string) http.RoundTripper {
	return func(service string) http.RoundTripper {
		next := http.DefaultTransport
		if transports != nil {
			next = transports(service)
		}
		return httpx.Transport(func(req *http.Request) (*http.Response, error) {
			resp, err := next.RoundTrip(req)
			code := 0
			if err == nil {
				code = resp.StatusCode
			}
			m.requests.WithLabelValues(service, strconv.Itoa(code)).Inc()
			return resp, err
		})
	}
}

func (m *Metrics) handler(a *app.App) handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.requests, statusCollector{a}, collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	serve := promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
	return func(w http.ResponseWriter, r *http.Request) error {
		serve.ServeHTTP(w, r)
		return nil
	}
}

type statusCollector struct{ app *app.App }

// Describe sends nothing, which tells the registry not to check.
func (statusCollector) Describe(chan<- *prometheus.Desc) {}

func (c statusCollector) Collect(out chan<- prometheus.Metric) {
	status, err := c.app.Status.Read(context.Background(), "")
	if err != nil {
		out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
		return
	}
	type labels = prometheus.Labels
	gauge := func(name, help string, value float64, labels labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("miniwatch_"+name, help, nil, labels), prometheus.GaugeValue, value)
	}
	last := status.Canary.Last
	for _, health := range []watch.Health{watch.Healthy, watch.Degraded, watch.Failing, watch.Confirming, watch.Overdue, watch.Unknown} {
		gauge("canary_health", "1 for the canary's present health.", one(status.Canary.Health == health), labels{"health": string(health)})
	}
	for _, kind := range []miniwatch.Kind{scraper.Unreachable, scraper.Refused, scraper.NotFound, scraper.Withheld, scraper.Markup, scraper.Corrupt, miniwatch.Stale, miniwatch.Internal} {
		gauge("canary_failure", "1 for the kind of the last run's failure.", one(last.Kind == kind), labels{"kind": string(kind)})
	}
	for _, stage := range last.Stages {
		gauge("canary_stage_duration_seconds", "How long each stage of the last run took.", float64(stage.DurationMs)/1000, labels{"stage": stage.Name})
	}
	gauge("canary_last_run_timestamp_seconds", "When the canary last ran, or 0.", timestamp(last.StartedAt), nil)
	gauge("canary_last_success_timestamp_seconds", "When the canary last passed, or 0.", timestamp(status.Canary.LastPass), nil)
	gauge("github_token_expiry_timestamp_seconds", "When the GitHub token expires, or 0.", timestamp(status.Canary.TokenExpiry), nil)
	gauge("housekeeping_last_run_timestamp_seconds", "When housekeeping last ran, or 0.", timestamp(status.Housekeeping.LastRunAt), nil)
	gauge("archive_puzzles", "Stored puzzles.", float64(status.Archive.Puzzles), nil)
	gauge("outbox_update_needed", "1 while Challenge Boards refuses this version.", one(status.Outbox.UpdateNeeded), nil)
	for queue, stats := range map[string]outbox.Stats{"results": status.Outbox.Stats, "alerts": status.Alerts} {
		for state, n := range map[outbox.State]int{
			outbox.Queued: stats.Queued, outbox.Held: stats.Held, outbox.Rejected: stats.Rejected, outbox.Superseded: stats.Superseded, outbox.Delivered: stats.Delivered,
		} {
			gauge("outbox_entries", "Entries in the outbox.", float64(n), labels{"queue": queue, "state": string(state)})
		}
		age := one(!stats.Oldest.IsZero()) * c.app.Now().Sub(stats.Oldest).Seconds()
		gauge("outbox_oldest_age_seconds", "How long the oldest queued or held entry has waited, or 0.", age, labels{"queue": queue})
	}
}

func one(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func timestamp(t time.Time) float64 { return float64(max(t.Unix(), 0)) }
