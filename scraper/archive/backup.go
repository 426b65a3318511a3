package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// backupStore is the archive as a backup sees it.
type backupStore struct{ *Archive }

func init() {
	backup.Register(func(a *Archive) backup.Store { return backupStore{a} })
}

type listingRecord struct {
	Site      string            `json:"site"`
	Month     scraper.Month     `json:"month"`
	FetchedAt time.Time         `json:"fetchedAt"`
	ExpiresAt time.Time         `json:"expiresAt"`
	ETag      string            `json:"etag"`
	Entries   []json.RawMessage `json:"entries"`
}

type puzzleRecord struct {
	Site      string          `json:"site"`
	FetchedAt time.Time       `json:"fetchedAt"`
	Puzzle    json.RawMessage `json:"puzzle"`
}

// Export calls emit with each listing and puzzle of one moment, as JSON.
func (a backupStore) Export(ctx context.Context, emit func(kind string, record []byte) error) error {
	return a.db.Snapshot(ctx, func(c *sqlite.Conn) error {
		site, err := siteOf(c)
		if err != nil {
			return err
		}
		if err := c.Each(func(row sqlite.Row) error {
			var (
				r            = listingRecord{Site: site}
				month, extra []byte
			)
			err := row.Scan(&month, sqlite.Time(&r.FetchedAt), sqlite.Time(&r.ExpiresAt), &r.ETag, &extra)
			if err := cmp.Or(err, r.Month.UnmarshalText(month)); err != nil {
				return err
			}
			if r.Entries, err = sqlite.All(c, scanDoc,
				"SELECT doc FROM entries WHERE date BETWEEN ? AND ? ORDER BY date DESC", r.Month.Day(1).String(), r.Month.Last().String()); err != nil {
				return err
			}
			return jsondoc.Emit(emit, backup.KindListing, r, extra)
		}, "SELECT month, fetched, expires, etag, extra FROM months ORDER BY month"); err != nil {
			return err
		}
		return c.Each(func(row sqlite.Row) error {
			r, extra := puzzleRecord{Site: site}, []byte(nil)
			if err := row.Scan(sqlite.Time(&r.FetchedAt), (*[]byte)(&r.Puzzle), &extra); err != nil {
				return err
			}
			return jsondoc.Emit(emit, backup.KindPuzzle, r, extra)
		}, "SELECT fetched, doc, extra FROM puzzles ORDER BY id")
	})
}

func scanDoc(row sqlite.Row) (json.RawMessage, error) {
	var doc []byte
	err := row.Scan(&doc)
	return doc, err
}

// Check reports what is wrong with a record, if Import would refuse it.
func (a backupStore) Check(ctx context.Context, kind string, record []byte) error {
	parsed, err := parseRecord(kind, record)
	if err != nil {
		return err
	}
	return a.db.Read(ctx, func(c *sqlite.Conn) error { return a.checkSite(c, parsed.site) })
}

// Import merges records of one kind from Export, all or none, and
// returns how many changed something. Older data never replaces newer, nor a
// lossy puzzle an exact one.
func (a backupStore) Import(ctx context.Context, kind string, records [][]byte) (merged int, err error) {
	err = a.db.Write(ctx, func(c *sqlite.Conn) error {
		for _, record := range records {
			parsed, err := parseRecord(kind, record)
			if err != nil {
				return err
			}
			if err := a.claimSite(c, parsed.site); err != nil {
				return err
			}
			if changed, err := parsed.merge(c); err != nil {
				return err
			} else if changed {
				merged++
			}
		}
		return nil
	})
	return merged, err
}

type parsedRecord struct {
	site  string
	merge func(*sqlite.Conn) (changed bool, err error)
}

func parseRecord(kind string, record []byte) (parsedRecord, error) {
	switch kind {
	case backup.KindListing:
		return parseListing(record)
	case backup.KindPuzzle:
		return parsePuzzle(record)
	}
	return parsedRecord{}, fmt.Errorf("the archive has no records of kind %q", kind)
}

func parseListing(record []byte) (parsedRecord, error) {
	r, extra, err := jsondoc.Split[listingRecord](record)
	if err != nil || r.Site == "" || r.Month.Year == 0 || r.FetchedAt.IsZero() {
		return parsedRecord{}, cmp.Or(err, errors.New("a listing needs a site, a month and fetchedAt"))
	}
	entries := make([]scraper.Entry, len(r.Entries))
	for i, doc := range r.Entries {
		if err := json.Unmarshal(doc, &entries[i]); err != nil || entries[i].ID == "" || scraper.MonthOf(entries[i].Date) != r.Month {
			return parsedRecord{}, cmp.Or(err, fmt.Errorf("entry %d needs an id and a date in %s", i+1, r.Month))
		}
	}
	return parsedRecord{r.Site, func(c *sqlite.Conn) (bool, error) {
		stored, err := readMonth(c, r.Month)
		if err != nil {
			return false, err
		}
		return mergeListing(c, r, entries, extra, r.FetchedAt.After(stored.fetched))
	}}, nil
}

func parsePuzzle(record []byte) (parsedRecord, error) {
	r, extra, err := jsondoc.Split[puzzleRecord](record)
	if err != nil {
		return parsedRecord{}, err
	}
	var p puzzle.Puzzle
	if err := json.Unmarshal(r.Puzzle, &p); err != nil || r.Site == "" || r.FetchedAt.IsZero() || p.ID == "" || !p.Date.IsZero() {
		return parsedRecord{}, cmp.Or(err, errors.New("a puzzle needs a site, fetchedAt and an id, and has no date of its own"))
	}
	return parsedRecord{r.Site, func(c *sqlite.Conn) (bool, error) {
		changed, err := c.Changed(upsertPuzzle+"WHERE excluded.lossy < lossy OR excluded.lossy = lossy AND excluded.fetched > fetched",
			p.ID, sqlite.Micros(r.FetchedAt), p.Lossy, bytes.TrimSpace(r.Puzzle), extra)
		return changed > 0, err
	}}, p.Validate()
}
