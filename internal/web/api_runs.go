package web

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/watch"
)

const (
	defaultRuns = 100
	maxRuns     = 1000
)

func (s *server) runs(r *http.Request) (app.RunList, error) {
	limit, err := wholeNumber(r, "limit", 1, defaultRuns)
	if err != nil || limit > maxRuns {
		return app.RunList{}, fail.Usage("limit must be from 1 to %d", maxRuns)
	}
	return s.app.Runs.List(r.Context(), param(r, "watch"), limit)
}

func (s *server) run(r *http.Request) (app.RunDetail, error) {
	return s.app.Runs.Find(r.Context(), r.PathValue("id"))
}

// runCanary waits for a check. If the caller leaves, the check goes on.
func (s *server) runCanary(r *http.Request) (watch.Checked, error) {
	watched, err := s.app.Watches.Named(param(r, "watch"))
	if err != nil {
		return watch.Checked{}, err
	}
	request, err := watched.Request()
	if err != nil {
		return watch.Checked{}, err
	}
	return request.Wait(r.Context())
}

// evidence gives a run's responses as a HAR file, or leads to the run that holds them.
func (s *server) evidence(w http.ResponseWriter, r *http.Request) error {
	run, err := s.run(r)
	if err != nil {
		return err
	}
	if run.EvidenceRun != "" && run.EvidenceRun != run.ID {
		http.Redirect(w, r, sameRouteFor(r, run.EvidenceRun), http.StatusFound)
		return nil
	}
	recording, err := s.app.Runs.Evidence(r.Context(), run)
	if err != nil {
		return err
	}
	var har bytes.Buffer
	if err := recording.Write(&har); err != nil {
		return err
	}
	// The name is the one that a run's replay command reads.
	sendFile(w, r, "run.har", jsonType, har.Bytes())
	return nil
}

// sameRouteFor returns the path of a request's route, with another run's id in it.
func sameRouteFor(r *http.Request, runID string) string {
	_, path, _ := strings.Cut(r.Pattern, " ")
	return strings.Replace(path, "{id}", url.PathEscape(runID), 1)
}
