package testkit

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// RecordedAt is the clock of the Crosshare recordings.
const RecordedAt = "2026-12-15T12:00:00Z"

// recordings is where the recorded answers and sample files lie, if they are beside the checkout.
func recordings() (dir string, present bool) {
	dir = filepath.Join(Root(), "..", "shared")
	_, err := os.Stat(filepath.Join(dir, "crosshare"))
	return dir, err == nil
}

// requireRecordings skips the test where they are absent. They are other people's work, and not in the repository.
func requireRecordings(t testing.TB) (dir string) {
	t.Helper()
	dir, present := recordings()
	if !present {
		t.Skip("conformance recordings are not beside the checkout")
	}
	return dir
}

// Recorded reads a file of the recordings, or skips the test.
func Recorded(t testing.TB, name string) []byte {
	t.Helper()
	return Must(os.ReadFile(filepath.Join(requireRecordings(t), name)))
}

// Replay is [RecordedSite], or skips the test.
func Replay(t testing.TB) http.Handler {
	t.Helper()
	requireRecordings(t)
	site, _ := RecordedSite()
	return site
}

// RecordedSite serves the recorded answers of Crosshare's own server code.
func RecordedSite() (site http.Handler, present bool) {
	dir, present := recordings()
	if !present {
		return nil, false
	}
	read := func(name string) []byte { return Must(os.ReadFile(filepath.Join(dir, "crosshare", name))) }
	type answer struct {
		Path, Body string
		Status     int
		Headers    map[string]string
	}
	answers := map[string]answer{}
	for _, a := range Decode[[]answer](read("index.json")) {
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
		_, _ = w.Write(read("responses/" + a.Body))
	}), true
}
