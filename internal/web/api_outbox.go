package web

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"

	"github.com/miniwatch/miniwatch/internal/app"
)

// outbox streams any number of entries. Headers go out before the body, so it
// reads the entries twice: for the headers, and then to send them. Damage
// anywhere in the list thus gets a true error, and a 304 costs one reading.
func (s *server) outbox(w http.ResponseWriter, r *http.Request) error {
	query, err := outboxQueryOf(r)
	if err != nil {
		return err
	}
	entries, err := s.app.Results.List(r.Context(), query)
	if err != nil {
		return err
	}
	list, err := survey(entries)
	if err != nil {
		return err
	}

	// The tag is weak, as an entry may change between the two readings.
	w.Header().Set("Etag", "W/"+list.etag)
	w.Header().Set("Cache-Control", "no-cache")
	if query.Limit > 0 && list.count == query.Limit {
		w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, pageAfter(r, list.lastID)))
	}
	if callerHas(r, list.etag) {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	s.streamEntries(w, r, entries)
	return nil
}

func outboxQueryOf(r *http.Request) (app.OutboxQuery, error) {
	after, err := wholeNumber(r, "after", 0, 0)
	if err != nil {
		return app.OutboxQuery{}, err
	}
	limit, err := wholeNumber(r, "limit", 1, 0)
	if err != nil {
		return app.OutboxQuery{}, err
	}
	return app.OutboxQuery{All: isOn(r, "all"), After: int64(after), Limit: limit}, nil
}

// pageAfter returns the request's address, starting after another entry.
func pageAfter(r *http.Request, id int64) string {
	query := r.URL.Query()
	query.Set("after", strconv.FormatInt(id, 10))
	return r.URL.Path + "?" + query.Encode()
}

// listSurvey is what the headers say of a list of entries.
type listSurvey struct {
	etag   string
	count  int
	lastID int64
}

func survey(entries app.EntrySeq) (listSurvey, error) {
	var list listSurvey
	counted := func(yield func(app.Entry, error) bool) {
		for entry, err := range entries {
			list.count++
			list.lastID = entry.ID
			if !yield(entry, err) {
				return
			}
		}
	}
	digest := sha256.New()
	err := app.WriteEntries(digest, counted, nil)
	list.etag = etagOf(digest.Sum(nil))
	return list, err
}

// flush goes on delivering if its caller leaves.
func (s *server) flush(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := detach(r)
	defer cancel()
	flushed, err := s.app.Results.Flush(ctx)
	if err != nil {
		return err
	}
	s.streamEntries(w, r, flushed.Entries(r.Context()))
	return nil
}

// streamEntries breaks the connection if an entry cannot be read. The status
// has gone out by then, and a part of the list must not pass for the whole.
func (s *server) streamEntries(w http.ResponseWriter, r *http.Request, entries app.EntrySeq) {
	orAbort := func(yield func(app.Entry, error) bool) {
		for entry, err := range entries {
			if err != nil {
				s.logFault(r, err)
				panic(http.ErrAbortHandler)
			}
			if !yield(entry, nil) {
				return
			}
		}
	}
	w.Header().Set("Content-Type", jsonType)
	_ = app.WriteEntries(w, orAbort, nil) // it fails only if the caller has left
}
