package canary

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// statusError is an HTTP error that the app would get too.
type statusError struct {
	path   string
	status int
}

func (e *statusError) Error() string {
	return fmt.Sprintf("expected status 200 from %s, found %d", e.path, e.status)
}

func (e *statusError) Unwrap() error { return kindOfStatus(e.status) }

// hasStatus reports whether err is an answer with one of those statuses.
func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains(statuses, failure.status)
}

// fetchForApp returns the body that the app would get for a path.
func (c *crosshareCheck) fetchForApp(ctx context.Context, path string) ([]byte, error) {
	chain, err := c.visit.follow(ctx, path)
	if err != nil {
		return nil, err
	}
	last := chain[len(chain)-1]
	redirects := len(chain) - 1
	if last.Redirect() != "" {
		redirects++
	}
	allowed := c.config.Contract.MaxRedirects()
	switch {
	case redirects > allowed:
		return nil, fail.New(miniwatch.AppBroken, "expected at most %d redirects from %s, found more", allowed, path)
	case last.Redirect() != "":
		return nil, fail.New(miniwatch.Markup, "%s redirects where miniwatch does not follow", path)
	case last.Status != http.StatusOK:
		return nil, &statusError{path: path, status: last.Status}
	}
	return last.Body, nil
}

// failureToRead is the finding for a subject, such as "the listing of 2026-12",
// that could not be fetched or read. Only what the app would meet counts against it.
func failureToRead(subject string, needs contract.Needs, err error) finding {
	_, isStatus := errors.AsType[*statusError](err)
	if isStatus || errors.Is(err, miniwatch.AppBroken) {
		return finding{status: Broken, needs: needs, what: "it cannot read " + subject, why: err}
	}
	return finding{status: Unknown, needs: needs, what: subject + " could not be checked", why: err}
}
