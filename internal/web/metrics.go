package web

import (
	"bytes"
	"net/http"
	"strconv"

	"github.com/VictoriaMetrics/metrics"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

// Metrics counts requests. All else is read from the status at each scrape, so
// it is right after a restart.
type Metrics struct{ requests *metrics.Set }

// NewMetrics returns empty counts.
func NewMetrics() *Metrics { return &Metrics{requests: metrics.NewSet()} }

// Count wraps the Transport of an app's Config, which may be nil.
func (m *Metrics) Count(transports func(string) http.RoundTripper) func(string) http.RoundTripper {
	return func(service string) http.RoundTripper {
		if transports == nil {
			return m.counting(service, http.DefaultTransport)
		}
		return m.counting(service, transports(service))
	}
}

func (m *Metrics) counting(service string, next http.RoundTripper) http.RoundTripper {
	return httpx.Transport(func(req *http.Request) (*http.Response, error) {
		resp, err := next.RoundTrip(req)
		code := 0
		if err == nil {
			code = resp.StatusCode
		}
		series := upstreamRequests.series(label("code", strconv.Itoa(code)), label("service", service))
		m.requests.GetOrCreateCounter(series).Inc()
		return resp, err
	})
}

func (s *server) scrape(w http.ResponseWriter, r *http.Request) error {
	status, err := s.app.Status.ReadKnown(r.Context(), "")
	if err != nil {
		return err
	}
	var samples bytes.Buffer
	gaugesOf(status, s.app.Now()).WritePrometheus(&samples)
	s.metrics.requests.WritePrometheus(&samples)
	metrics.WriteProcMetrics(&samples)
	metrics.WriteFDMetrics(&samples)
	send(w, r, http.StatusOK, "text/plain; version=0.0.4; charset=utf-8", describeSamples(samples.String()))
	return nil
}
