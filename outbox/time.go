package outbox

import (
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// JSON has no way to write a time outside these.
var (
	firstWritable = time.Time{}
	lastWritable  = time.Date(9999, time.December, 31, 23, 59, 59, 999_999_000, time.UTC)
)

func isWritable(t time.Time) bool {
	return !t.Before(firstWritable) && !t.Truncate(time.Microsecond).After(lastWritable)
}

// writable returns the nearest time to t that JSON can hold.
func writable(t time.Time) time.Time {
	switch {
	case isWritable(t):
		return t
	case t.Before(firstWritable):
		return firstWritable
	default:
		return lastWritable
	}
}

// asStored returns t as it will be read back from the table.
func asStored(t time.Time) time.Time {
	micros := sqlite.Micros(t)
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
