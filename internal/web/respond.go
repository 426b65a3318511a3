package web

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
)

const jsonType = "application/json"

var statuses = map[miniwatch.Kind]int{
	miniwatch.Usage:         http.StatusBadRequest,
	miniwatch.Invalid:       http.StatusBadRequest,
	miniwatch.NoToken:       http.StatusUnauthorized,
	miniwatch.Forbidden:     http.StatusForbidden,
	scraper.Withheld:        http.StatusForbidden,
	scraper.NotFound:        http.StatusNotFound,
	miniwatch.NoCredentials: http.StatusNotFound,
	miniwatch.WrongMethod:   http.StatusMethodNotAllowed,
	miniwatch.TooLarge:      http.StatusRequestEntityTooLarge,
	miniwatch.Ineligible:    http.StatusUnprocessableEntity,
	miniwatch.Unsupported:   http.StatusUnprocessableEntity,
	miniwatch.ClientTooOld:  http.StatusUpgradeRequired,
	miniwatch.TooSoon:       http.StatusTooManyRequests,
	scraper.Refused:         http.StatusBadGateway,
	scraper.Markup:          http.StatusBadGateway,
	scraper.Corrupt:         http.StatusBadGateway,
	scraper.Unreachable:     http.StatusServiceUnavailable,
}

// classify returns err as a problem and a status, and logs it if it is our own fault.
func (s *server) classify(w http.ResponseWriter, r *http.Request, err error) (*miniwatch.Problem, int) {
	problem := miniwatch.ProblemOf(err)
	status := cmp.Or(statuses[problem.Kind], http.StatusInternalServerError)
	if _, upstream := errors.AsType[*boards.Error](err); upstream && problem.Kind != scraper.Unreachable {
		status = http.StatusBadGateway // its 401 or 426 is not our caller's
	}
	if problem.Kind == miniwatch.TooSoon {
		w.Header().Set("Retry-After", strconv.Itoa(int(watch.RequestGap.Seconds())))
	}
	if status == http.StatusInternalServerError && r.Context().Err() == nil {
		s.app.Logger.Error("a request failed", "route", r.Pattern, "error", err)
	}
	return problem, status
}

func (s *server) failJSON(w http.ResponseWriter, r *http.Request, err error) {
	var body struct {
		Error struct {
			*miniwatch.Problem
			// Code is where Crosscue's clients look.
			Code miniwatch.Kind `json:"code,omitempty"`
		} `json:"error"`
	}
	problem, status := s.classify(w, r, err)
	if body.Error.Problem = problem; status == http.StatusUpgradeRequired {
		body.Error.Code = problem.Kind
	}
	_ = sendJSON(w, r, status, body) // strings always encode
}

// answer makes a handler of a use case.
func answer[T any](useCase func(*http.Request) (T, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := useCase(r)
		if err != nil {
			return err
		}
		return sendJSON(w, r, http.StatusOK, body)
	}
}

// button makes a form's target of a use case.
func button[T any](useCase func(*http.Request) (T, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		_, err := useCase(r)
		if err == nil {
			http.Redirect(w, r, "/", http.StatusSeeOther)
		}
		return err
	}
}

func sendJSON[T any](w http.ResponseWriter, r *http.Request, status int, body T) error {
	data, err := json.Marshal(body)
	if err == nil {
		send(w, r, status, jsonType, append(data, '\n'))
	}
	return err
}

func send(w http.ResponseWriter, r *http.Request, status int, contentType string, body []byte) {
	header := w.Header()
	header.Set("Cache-Control", "no-cache")
	if status == http.StatusOK && r.Method != http.MethodPost {
		sum := sha256.Sum256(body)
		etag := `"` + hex.EncodeToString(sum[:12]) + `"`
		header.Set("Etag", etag)
		if held := r.Header.Get("If-None-Match"); held == "*" || strings.Contains(held, etag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}
