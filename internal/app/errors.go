package app

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Kinds of failure beyond the scraper's and the codes of Challenge Boards.
const (
	KindUsage         scraper.Kind = "usage"
	KindExists        scraper.Kind = "exists"
	KindUnsupported   scraper.Kind = "unsupported"
	KindIneligible    scraper.Kind = "ineligible"
	KindInvalid       scraper.Kind = "invalid"
	KindNoCredentials scraper.Kind = "no_credentials"
	KindOtherSite     scraper.Kind = "other_site"
	KindStorage       scraper.Kind = "storage"
	KindIncomplete    scraper.Kind = "incomplete"
	KindUndelivered   scraper.Kind = "undelivered"
	KindFailed        scraper.Kind = "failed"
)

// Problem is a failure, as JSON shows it.
type Problem = archive.Problem

type kindError struct {
	error
	kind scraper.Kind
}

func (e kindError) Unwrap() error { return e.error }

// Failf returns an error of the given kind.
func Failf(kind scraper.Kind, format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), kind}
}

// Usagef returns an error that is the caller's mistake.
func Usagef(format string, args ...any) error { return Failf(KindUsage, format, args...) }

// Usage marks err, unless it is nil, as the caller's mistake.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return kindError{err, KindUsage}
}

// ProblemOf classifies any error.
func ProblemOf(err error) *Problem { return &Problem{Kind: kindOf(err), Message: err.Error()} }

func kindOf(err error) scraper.Kind {
	if marked, ok := errors.AsType[kindError](err); ok {
		return marked.kind
	}
	if refusal, ok := errors.AsType[*boards.Error](err); ok {
		return scraper.Kind(refusal.Kind())
	}
	switch {
	case errors.Is(err, archive.ErrOtherSite):
		return KindOtherSite
	case is[*sqlite.Error](err):
		return KindStorage
	case is[*boards.IneligibleError](err):
		return KindIneligible
	case is[*backup.LineError](err), errors.Is(err, puzzle.ErrCorrupt):
		return scraper.Corrupt
	case errors.Is(err, puzzle.ErrUnsupported):
		return KindUnsupported
	case errors.Is(err, boards.ErrNoCredentials):
		return KindNoCredentials
	case errors.Is(err, outbox.ErrNoEntry):
		return scraper.NotFound
	}
	return cmp.Or(scraper.KindOf(err), KindFailed)
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}
