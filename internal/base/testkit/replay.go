package testkit

import (
	"net/http"
	"testing"
)

// RecordedAt is the clock of the Crosshare recordings.
const RecordedAt = "2026-12-15T12:00:00Z"

// Replay serves the recorded answers of Crosshare's own server code.
func Replay(t testing.TB) http.Handler {
	type answer struct {
		Path, Body string
		Status     int
		Headers    map[string]string
	}
	answers := map[string]answer{}
	for _, a := range Decode[[]answer](Recorded(t, "crosshare/index.json")) {
		answers[a.Path] = a
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a, ok := answers[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		for name, value := range a.Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(a.Status)
		_, _ = w.Write(Recorded(t, "crosshare/responses/"+a.Body))
	})
}
