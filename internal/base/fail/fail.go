// Package fail makes errors that have a [miniwatch.Kind].
package fail

import (
	"fmt"

	"github.com/miniwatch/miniwatch"
)

// New formats an error of the given kind. The format may use %w.
func New(kind miniwatch.Kind, format string, args ...any) error {
	return Mark(kind, fmt.Errorf(format, args...))
}

// Usage formats an error that is the caller's mistake.
func Usage(format string, args ...any) error {
	return New(miniwatch.Usage, format, args...)
}

// Mark gives err a kind, and keeps its message. It returns nil for nil.
func Mark(kind miniwatch.Kind, err error) error {
	if err == nil {
		return nil
	}
	return &marked{kind: kind, err: err}
}

type marked struct {
	kind miniwatch.Kind
	err  error
}

func (m *marked) Error() string { return m.err.Error() }

func (m *marked) Unwrap() []error { return Wrapped(m.kind, m.err) }

// Wrapped is what the Unwrap method of an error type with a kind returns. The
// kind comes first, so that it is found before any kind that cause has.
func Wrapped(kind miniwatch.Kind, cause error) []error {
	if cause == nil {
		return []error{kind}
	}
	return []error{kind, cause}
}
