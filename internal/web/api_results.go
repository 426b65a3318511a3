package web

import (
	"errors"
	"net/http"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

const maxBody = 1 << 20

// submit queues a body that has arrived whole, even if its caller does not wait for the answer.
func (s *server) submit(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := detach(r)
	defer cancel()
	entries, err := s.app.Results.SubmitBodies(ctx, param(r, "player"), http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fail.New(miniwatch.TooLarge, "the body is over 1 MB; send fewer results at a time")
	}
	if err != nil {
		return err
	}
	return sendJSON(w, r, http.StatusAccepted, entries)
}

func (s *server) standings(r *http.Request) (app.Standings, error) {
	return s.app.Results.Standings(r.Context(), param(r, "player"))
}

func (s *server) widget(r *http.Request) (app.Widget, error) {
	return s.app.Results.Widget(r.Context(), param(r, "player"))
}
