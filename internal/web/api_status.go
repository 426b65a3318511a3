package web

import (
	"errors"
	"net/http"

	"github.com/miniwatch/miniwatch/internal/app"
)

type healthBody struct {
	Status string `json:"status"`
}

func (s *server) health(w http.ResponseWriter, r *http.Request) error {
	faults := s.app.CheckStores(r.Context())
	if len(faults) == 0 {
		return sendJSON(w, r, http.StatusOK, healthBody{Status: "ok"})
	}
	// Anyone may call this route, so the cause goes only to the log.
	s.logFault(r, errors.Join(faults...))
	return sendJSON(w, r, http.StatusServiceUnavailable, healthBody{Status: "failing"})
}

func (s *server) status(r *http.Request) (app.KnownStatus, error) {
	return s.app.Status.ReadKnown(r.Context(), param(r, "player"))
}
