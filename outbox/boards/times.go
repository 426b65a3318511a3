package boards

import (
	"regexp"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/fail"
)

var (
	plainSeconds = regexp.MustCompile(`^\d+(\.\d+)?$`)
	minutesClock = regexp.MustCompile(`^(\d+):([0-5]\d(?:\.\d+)?)$`)
	hoursClock   = regexp.MustCompile(`^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$`)
	spacedUnit   = regexp.MustCompile(` *([hms]) *`)
	// A time such as 1.31 may be meant as minutes and seconds.
	dottedMinutes = regexp.MustCompile(`^(\d+)[.,]([0-5]\d)$`)
)

// ParseElapsed reads a solving time: 1:31, 1:01:31, 91, 91s or 1m31s.
func ParseElapsed(s string) (time.Duration, error) {
	typed := strings.ToLower(strings.TrimSpace(s))
	if dottedMinutes.MatchString(typed) {
		meant := dottedMinutes.ReplaceAllString(typed, "$1:$2 or $1.${2}s")
		return 0, fail.Usage("the time %.30q is ambiguous; write %.70s", s, meant)
	}
	elapsed, err := time.ParseDuration(withUnits(typed))
	if err != nil || elapsed < 0 {
		return 0, fail.Usage("%.30q is not a time; write it as 1:31, 91, 91s or 1m31s", s)
	}
	return elapsed, nil
}

// withUnits spells a time as [time.ParseDuration] wants it.
func withUnits(typed string) string {
	switch {
	case plainSeconds.MatchString(typed):
		return typed + "s"
	case minutesClock.MatchString(typed):
		return minutesClock.ReplaceAllString(typed, "${1}m${2}s")
	case hoursClock.MatchString(typed):
		return hoursClock.ReplaceAllString(typed, "${1}h${2}m${3}s")
	}
	return spacedUnit.ReplaceAllString(typed, "$1")
}

var instantLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00"}

// ParseInstant reads an RFC 3339 time, also with a space for its T, with no
// seconds, or with no colon in its offset. One with no zone is an error.
func ParseInstant(s string) (time.Time, error) {
	typed := strings.Replace(strings.ToUpper(strings.TrimSpace(s)), " ", "T", 1)
	for _, layout := range instantLayouts {
		if t, err := time.Parse(layout, typed); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fail.Usage(
		"%.50q is not a time with a zone; write it as 2026-11-20T07:30:00Z or 2026-11-20T08:30:00+01:00", s)
}
