package web

import (
	"net/http"
	"strconv"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var contentTypeOf = map[puzzle.Format]string{
	puzzle.Puz:  "application/x-crossword",
	puzzle.IPuz: jsonType,
	puzzle.JSON: jsonType,
}

func (s *server) months(r *http.Request) (app.Months, error) {
	return s.app.Puzzles.Months(r.Context())
}

func (s *server) listing(r *http.Request) (app.PlayerMonth, error) {
	return s.app.Results.Month(r.Context(), param(r, "player"), r.PathValue("month"), archive.Quick)
}

// formatOf returns the format that a request asks for. The default is JSON.
func formatOf(r *http.Request) (puzzle.Format, error) {
	name := param(r, "format")
	if name == "" {
		return puzzle.JSON, nil
	}
	format, err := puzzle.ParseFormat(name)
	return format, fail.Mark(miniwatch.Usage, err)
}

func (s *server) puzzle(w http.ResponseWriter, r *http.Request) error {
	format, err := formatOf(r)
	if err != nil {
		return err
	}
	if format != puzzle.JSON {
		return s.puzzleFile(w, r)
	}
	doc, _, err := s.app.Puzzles.PuzzleJSON(r.Context(), r.PathValue("when"), archive.Quick)
	if err != nil {
		return err
	}
	send(w, r, http.StatusOK, jsonType, append(doc, '\n'))
	return nil
}

func (s *server) puzzleFile(w http.ResponseWriter, r *http.Request) error {
	format, err := formatOf(r)
	if err != nil {
		return err
	}
	mini, freshness, err := s.app.Puzzles.Puzzle(r.Context(), r.PathValue("when"), archive.Quick)
	if err != nil {
		return err
	}
	file, err := mini.Encode(format)
	if err != nil {
		return err
	}
	// A file has no place for its freshness.
	w.Header().Set("X-Miniwatch-Stale", strconv.FormatBool(freshness.Stale))
	w.Header().Set("X-Miniwatch-Fetched-At", freshness.FetchedAt.Format(time.RFC3339))
	sendFile(w, r, mini.FileName(format), contentTypeOf[format], file)
	return nil
}
