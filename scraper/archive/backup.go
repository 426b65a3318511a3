package archive

import (
	"context"
	"encoding/json"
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
	backup.Register(func(a *Archive) backup.Store { return backupStore{Archive: a} })
}

type listingRecord struct {
	Site      string            `json:"site"`
	Month     scraper.Month     `json:"month"`
	FetchedAt time.Time         `json:"fetchedAt"`
	ExpiresAt time.Time         `json:"expiresAt"`
	ETag      string            `json:"etag"`
	Entries   []json.RawMessage `json:"entries"`

	// A backup of version 0.1.0 lacks these.
	SiteReachedAt *time.Time                `json:"siteReachedAt"`
	FirstSeenAt   map[puzzle.Date]time.Time `json:"firstSeenAt"`
	FormerIDs     []formerID                `json:"formerIds"`
}

type puzzleRecord struct {
	Site      string          `json:"site"`
	FetchedAt time.Time       `json:"fetchedAt"`
	PageDate  puzzle.Date     `json:"pageDate,omitzero"`
	Puzzle    json.RawMessage `json:"puzzle"`
}

type emitter = func(kind string, record []byte) error

// Export calls emit with each listing and puzzle of one moment, as JSON.
func (a backupStore) Export(ctx context.Context, emit emitter) error {
	return a.store().Snapshot(ctx, func(c *sqlite.Conn) error {
		site, err := filledFrom(c)
		if err != nil {
			return err
		}
		if err := a.exportListings(c, site, emit); err != nil {
			return err
		}
		return a.exportPuzzles(c, site, emit)
	})
}

func (a *Archive) exportListings(c *sqlite.Conn, site string, emit emitter) error {
	months, err := sqlite.All(c, a.scanMonth, selectMonths+"ORDER BY month")
	if err != nil {
		return err
	}
	for _, stored := range months {
		record, err := a.listingRecord(c, site, stored)
		if err != nil {
			return err
		}
		if err := jsondoc.Emit(emit, backup.KindListing, record, stored.extra); err != nil {
			return err
		}
	}
	return nil
}

func (a *Archive) listingRecord(c *sqlite.Conn, site string, stored storedMonth) (listingRecord, error) {
	formers, err := a.formerIDs(c, stored.month.Day(1), stored.month.Last())
	if err != nil {
		return listingRecord{}, err
	}
	record := listingRecord{
		Site:          site,
		Month:         stored.month,
		FetchedAt:     stored.fetched,
		ExpiresAt:     stored.expires,
		ETag:          stored.etag,
		Entries:       []json.RawMessage{},
		SiteReachedAt: &stored.reached,
		FirstSeenAt:   map[puzzle.Date]time.Time{},
		FormerIDs:     formers,
	}
	addEntry := func(row sqlite.Row) error {
		var date puzzle.Date
		var doc []byte
		var firstSeen time.Time
		if err := row.Scan(a.dateColumn(&date), &doc, sqlite.Time(&firstSeen)); err != nil {
			return err
		}
		record.Entries = append(record.Entries, doc)
		record.FirstSeenAt[date] = firstSeen
		return nil
	}
	first, last := span(stored.month)
	err = c.Each(addEntry, "SELECT date, doc, first_seen FROM entries WHERE date BETWEEN ? AND ? ORDER BY date DESC",
		first, last)
	return record, err
}

func (a *Archive) exportPuzzles(c *sqlite.Conn, site string, emit emitter) error {
	emitPuzzle := func(row sqlite.Row) error {
		record := puzzleRecord{Site: site}
		var doc, extra []byte
		if err := row.Scan(sqlite.Time(&record.FetchedAt), a.dateColumn(&record.PageDate), &doc, &extra); err != nil {
			return err
		}
		record.Puzzle = doc
		return jsondoc.Emit(emit, backup.KindPuzzle, record, extra)
	}
	return c.Each(emitPuzzle, "SELECT fetched, page_date, doc, extra FROM puzzles ORDER BY id")
}
