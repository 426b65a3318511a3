package sqlite

import (
	"database/sql"
	"time"
)

// Micros is how every table stores a time: microseconds since 1970, or 0 for none.
func Micros(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// Time scans a column written by [Micros] into t.
func Time(t *time.Time) sql.Scanner { return (*timeColumn)(t) }

type timeColumn time.Time

func (t *timeColumn) Scan(src any) error {
	*t = timeColumn{}
	if micros, _ := src.(int64); micros != 0 {
		*t = timeColumn(time.UnixMicro(micros).UTC())
	}
	return nil
}
