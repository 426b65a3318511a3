package web

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

var statusOfKind = map[miniwatch.Kind]int{
	miniwatch.Usage:         http.StatusBadRequest,
	miniwatch.Invalid:       http.StatusBadRequest,
	miniwatch.NoToken:       http.StatusUnauthorized,
	miniwatch.Forbidden:     http.StatusForbidden,
	miniwatch.Withheld:      http.StatusForbidden,
	miniwatch.NotFound:      http.StatusNotFound,
	miniwatch.NoCredentials: http.StatusNotFound,
	miniwatch.WrongMethod:   http.StatusMethodNotAllowed,
	miniwatch.TooLarge:      http.StatusRequestEntityTooLarge,
	miniwatch.Ineligible:    http.StatusUnprocessableEntity,
	miniwatch.Unsupported:   http.StatusUnprocessableEntity,
	miniwatch.ClientTooOld:  http.StatusUpgradeRequired,
	miniwatch.TooSoon:       http.StatusTooManyRequests,
	miniwatch.Refused:       http.StatusBadGateway,
	miniwatch.Markup:        http.StatusBadGateway,
	miniwatch.Corrupt:       http.StatusBadGateway,
	miniwatch.Unreachable:   http.StatusServiceUnavailable,
}

func statusOf(err error) int {
	kind := miniwatch.KindOf(err)
	_, fromBoards := errors.AsType[*boards.Error](err)
	if fromBoards && kind != miniwatch.Unreachable {
		return http.StatusBadGateway // its 401 or 426 is not our caller's
	}
	if status, known := statusOfKind[kind]; known {
		return status
	}
	return http.StatusInternalServerError
}

// beginFailure returns the status for err, sets the headers that go with it, and logs a fault of our own.
func (s *server) beginFailure(w http.ResponseWriter, r *http.Request, err error) int {
	status := statusOf(err)
	switch status {
	case http.StatusUnauthorized:
		// Basic makes a browser ask for the token, as the password.
		w.Header().Add("Www-Authenticate", `Basic realm="miniwatch"`)
		w.Header().Add("Www-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", strconv.Itoa(int(watch.RequestGap.Seconds())))
	case http.StatusInternalServerError:
		s.logFault(r, err)
	}
	return status
}

// logFault is silent once the caller has left, since that is then the likely cause.
func (s *server) logFault(r *http.Request, err error) {
	if r.Context().Err() == nil {
		s.app.Logger.Error("a request failed", "route", r.Pattern, "error", err)
	}
}

type errorBody struct {
	Error problemWithCode `json:"error"`
}

type problemWithCode struct {
	*miniwatch.Problem
	// Code is where Crosscue's clients look to see that they are too old.
	Code miniwatch.Kind `json:"code,omitempty"`
}

func (s *server) failWithJSON(w http.ResponseWriter, r *http.Request, err error) {
	status := s.beginFailure(w, r, err)
	problem := problemWithCode{Problem: miniwatch.ProblemOf(err)}
	if status == http.StatusUpgradeRequired {
		problem.Code = problem.Kind
	}
	_ = sendJSON(w, r, status, errorBody{Error: problem}) // strings always encode
}

// failAsAccepted gives a browser a page, and a program JSON. Under /v1 it is
// always JSON, as some HTTP libraries ask for HTML by default.
func (s *server) failAsAccepted(w http.ResponseWriter, r *http.Request, err error) {
	acceptsPage := strings.Contains(r.Header.Get("Accept"), "text/html")
	if acceptsPage && !isVersioned(r) {
		s.failWithPage(w, r, err)
		return
	}
	s.failWithJSON(w, r, err)
}
