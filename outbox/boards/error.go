package boards

import (
	"fmt"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// Error is a failed call to the server.
type Error struct {
	// Status is 0 if there was no answer.
	Status int
	// Code is the API's own, or "" if the answer was not the API's.
	Code    string
	Message string
	// RetryAt is when the server may be asked again, after a 429 or a Retry-After.
	RetryAt time.Time
	Err     error
}

// Error says what the server answered, if it did.
func (e *Error) Error() string {
	if e.Code == "" {
		return "Challenge Boards is unreachable: " + e.Message
	}
	return fmt.Sprintf("Challenge Boards answered %d %s: %s", e.Status, e.Code, e.Message)
}

// Unwrap returns the error's kind, which is [miniwatch.Unreachable] for an
// outage and otherwise the API's code, and the underlying error if there is one.
func (e *Error) Unwrap() []error {
	if e.isOutage() {
		return fail.Wrapped(miniwatch.Unreachable, e.Err)
	}
	return fail.Wrapped(miniwatch.Kind(e.Code), e.Err)
}

// isOutage reports a failure that the API did not mean as an answer.
func (e *Error) isOutage() bool { return e.Code == "" || e.Status >= http.StatusInternalServerError }

// is reports an answer of the API itself with that status.
func (e *Error) is(status int) bool { return e.Code != "" && e.Status == status }

func (e *Error) asksToWait() bool { return !e.RetryAt.IsZero() }

// lacking is the error for a success that leaves out what it is for.
func lacking(what string) error {
	return &Error{Message: "expected " + what + " in its answer, found none"}
}
