package archive

import (
	"database/sql"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// dateColumn scans YYYY-MM-DD into date. NULL and the empty text give the zero Date.
func (a *Archive) dateColumn(date *puzzle.Date) sql.Scanner { return dateScanner{db: a.db, date: date} }

type dateScanner struct {
	db   *sqlite.DB
	date *puzzle.Date
}

func (s dateScanner) Scan(src any) error {
	stored, _ := src.(string)
	if err := s.date.UnmarshalText([]byte(stored)); err != nil {
		return s.db.Damaged(err)
	}
	return nil
}
