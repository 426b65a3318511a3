package web

import (
	"errors"
	"mime"
	"net/http"
	"strconv"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	maxBody     = 1 << 20
	defaultRuns = 100
	maxRuns     = 1000
)

func (s *server) health(w http.ResponseWriter, r *http.Request) error {
	status, body := http.StatusOK, "ok"
	if err := errors.Join(s.app.DataDir.Check(r.Context())...); err != nil {
		// Anyone may call this route, so the cause goes only to the log.
		s.app.Logger.Error("the health check failed", "error", err)
		status, body = http.StatusServiceUnavailable, "failing"
	}
	return sendJSON(w, r, status, map[string]string{"status": body})
}

func player(r *http.Request) string { return r.URL.Query().Get("player") }

func (s *server) status(r *http.Request) (app.Status, error) {
	return s.app.Status.Read(r.Context(), player(r))
}

func (s *server) months(r *http.Request) (app.Months, error) {
	return s.app.Puzzles.Months(r.Context())
}

func (s *server) listing(r *http.Request) (archive.Listing, error) {
	return s.app.Puzzles.Listing(r.Context(), r.PathValue("month"), archive.Default)
}

func (s *server) puzzle(w http.ResponseWriter, r *http.Request) error {
	format := puzzle.JSON
	if name := r.URL.Query().Get("format"); name != "" {
		var err error
		if format, err = puzzle.ParseFormat(name); err != nil {
			return fail.Mark(miniwatch.Usage, err)
		}
	}
	if format == puzzle.JSON {
		doc, _, err := s.app.Puzzles.PuzzleJSON(r.Context(), r.PathValue("when"), archive.Default)
		if err == nil {
			send(w, r, http.StatusOK, jsonType, append(doc, '\n'))
		}
		return err
	}
	p, freshness, err := s.app.Puzzles.Puzzle(r.Context(), r.PathValue("when"), archive.Default)
	if err != nil {
		return err
	}
	file, err := p.Encode(format)
	if err != nil {
		return err
	}
	// A file has no place for its freshness.
	w.Header().Set("X-Miniwatch-Stale", strconv.FormatBool(freshness.Stale))
	w.Header().Set("X-Miniwatch-Fetched-At", freshness.FetchedAt.Format(time.RFC3339))
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": p.FileName(format)}))
	send(w, r, http.StatusOK, map[puzzle.Format]string{puzzle.Puz: "application/x-crossword", puzzle.IPuz: jsonType}[format], file)
	return nil
}

// isSet reads a query parameter such as ?all, ?all=1 or ?all=false.
func isSet(r *http.Request, name string) bool {
	on, err := strconv.ParseBool(r.URL.Query().Get(name))
	return on || err != nil && r.URL.Query().Has(name)
}

func (s *server) outbox(r *http.Request) (app.Entries, error) {
	return s.app.Results.Outbox(r.Context(), isSet(r, "all"))
}

func (s *server) flush(r *http.Request) (app.Entries, error) {
	return s.app.Results.FlushAll(r.Context())
}

func (s *server) submit(w http.ResponseWriter, r *http.Request) error {
	entries, err := s.app.Results.SubmitBodies(r.Context(), player(r), http.MaxBytesReader(w, r.Body, maxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return fail.New(miniwatch.TooLarge, "the body is over 1 MB; send fewer results at a time")
	}
	if err != nil {
		return err
	}
	return sendJSON(w, r, http.StatusAccepted, entries)
}

func (s *server) standings(r *http.Request) (app.Standings, error) {
	return s.app.Results.Standings(r.Context(), player(r))
}

func (s *server) widget(r *http.Request) (app.Widget, error) {
	return s.app.Results.Widget(r.Context(), player(r))
}

func (s *server) runs(r *http.Request) (app.RunList, error) {
	limit := defaultRuns
	if typed := r.URL.Query().Get("limit"); typed != "" {
		if limit, _ = strconv.Atoi(typed); limit < 1 || limit > maxRuns {
			return app.RunList{}, fail.Usage("limit must be from 1 to %d", maxRuns)
		}
	}
	return s.app.Runs.List(r.Context(), "", limit)
}

func (s *server) runCanary(r *http.Request) (watch.Checked, error) {
	watched, err := s.app.Watches.Named(r.URL.Query().Get("watch"))
	if err != nil {
		return watch.Checked{}, err
	}
	request, err := watched.Request()
	if err != nil {
		return watch.Checked{}, err
	}
	return request.Wait(r.Context())
}
