package issuer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const maxMessage = 300

// Error is a failed call to GitHub.
type Error struct {
	// Status is 0 if there was no whole answer.
	Status  int
	Message string
	// RetryAt is when a rate limit ends, if one was met.
	RetryAt time.Time
}

func (e *Error) Error() string {
	switch {
	case e == nil:
		return "GitHub is unreachable"
	case e.Status == 0:
		return "GitHub is unreachable: " + e.Message
	}
	return fmt.Sprintf("GitHub answered %d: %s", e.Status, e.Message)
}

// Unwrap returns the failure's [miniwatch.Kind]: Unreachable, NotFound, Refused
// for any other 4xx, or Markup for an answer that was not understood.
func (e *Error) Unwrap() error {
	switch {
	case e == nil || e.mayPass():
		return miniwatch.Unreachable
	case e.Status == http.StatusNotFound:
		return miniwatch.NotFound
	case e.Status >= http.StatusBadRequest:
		return miniwatch.Refused
	}
	return miniwatch.Markup
}

func (e *Error) mayPass() bool {
	return e.Status == 0 || e.Status >= http.StatusInternalServerError || !e.RetryAt.IsZero()
}

// Refused reports that the token or the repository is at fault, so that waiting will not help.
func (e *Error) Refused() bool {
	return e != nil && e.RetryAt.IsZero() && settingsAdvice(e.Status, e.Message) != ""
}

// GitHub tells its 410s apart only in words.
var (
	issuesDisabled = regexp.MustCompile(`(?i)\bissues\b.*\bdisabled\b`)
	versionRetired = regexp.MustCompile(`(?i)version`)
)

// settingsAdvice returns "" unless a setting is to blame.
func settingsAdvice(status int, message string) string {
	switch {
	case status == http.StatusUnauthorized:
		return "; check that the token is valid"
	case status == http.StatusForbidden:
		return "; check that the token may write issues"
	case status == http.StatusNotFound:
		return "; check the repository's name, and that the token can see it"
	case status == http.StatusGone && issuesDisabled.MatchString(message):
		return "; turn on issues in the repository's settings"
	}
	return ""
}

// newError describes an answer that is not a rate limit, with the next step if one is known.
func newError(status int, message string) *Error {
	advice := settingsAdvice(status, message)
	if status == http.StatusGone && versionRetired.MatchString(message) {
		advice = "; GitHub has retired a version of its API, so upgrade miniwatch"
	}
	return &Error{Status: status, Message: message + advice}
}

// isRejection reports that GitHub turned a request down, so that it had no effect.
func isRejection(err error) bool {
	return errors.Is(err, miniwatch.Refused) || errors.Is(err, miniwatch.NotFound)
}

// statusOf returns 0 unless err is an answer other than a rate limit.
func statusOf(err error) int {
	failure, ok := errors.AsType[*Error](err)
	if !ok || !failure.RetryAt.IsZero() {
		return 0
	}
	return failure.Status
}

// explain turns what go-github returned into an [Error] that does not hold the token.
func (i *Issuer) explain(resp *github.Response, err error) *Error {
	message := strings.ReplaceAll(messageOf(err), i.config.Token, "[token]")
	message = text.Clip(message, maxMessage)
	if resp == nil || isCutOff(err) {
		return &Error{Message: message}
	}
	wait := rateLimitWait(resp, message, answeredAt(resp.Header, i.config.Now()))
	if wait > 0 {
		return &Error{Status: resp.StatusCode, Message: message, RetryAt: i.config.Now().Add(wait)}
	}
	return newError(resp.StatusCode, message)
}

func messageOf(err error) string {
	if answer, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return cmp.Or(answer.Message, http.StatusText(answer.Response.StatusCode))
	}
	return httpx.Cause(err).Error()
}

func isCutOff(err error) bool {
	_, isNetwork := errors.AsType[net.Error](err)
	return isNetwork || errors.Is(err, io.ErrUnexpectedEOF)
}

// rateLimitWait returns how long a rate limit lasts, or 0 if resp is not one.
// The times in its headers are by GitHub's clock, so now must be too.
func rateLimitWait(resp *github.Response, message string, now time.Time) time.Duration {
	isTooMany := resp.StatusCode == http.StatusTooManyRequests
	if !isTooMany && resp.StatusCode != http.StatusForbidden {
		return 0
	}
	retryAt := httpx.RetryAt(resp.Header, now)
	if !retryAt.IsZero() {
		return retryAt.Sub(now)
	}
	isUsedUp := resp.Header.Get("X-RateLimit-Remaining") == "0"
	reset, _ := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64) // 0 if there is none
	if isUsedUp && reset > now.Unix() {
		return min(time.Unix(reset, 0).Sub(now), time.Hour)
	}
	saysSo := strings.Contains(strings.ToLower(message), "rate limit")
	if isTooMany || isUsedUp || saysSo {
		return time.Minute
	}
	return 0
}
