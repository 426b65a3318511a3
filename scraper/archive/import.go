package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// parsedRecord is a record of a backup that has been checked.
type parsedRecord struct {
	site  string
	merge func(*sqlite.Conn) (changed bool, err error)
}

// Check reports what is wrong with a record, if Import would refuse it.
func (a backupStore) Check(ctx context.Context, kind string, record []byte) error {
	parsed, err := a.parseRecord(kind, record)
	if err != nil {
		return err
	}
	return a.read(ctx, func(c *sqlite.Conn) error { return a.checkSite(c, parsed.site) })
}

// Import merges records of one kind from Export, all or none, and returns how
// many changed something. Older data never replaces newer, nor a lossy puzzle
// an exact one.
func (a backupStore) Import(ctx context.Context, kind string, records [][]byte) (merged int, err error) {
	err = a.write(ctx, func(c *sqlite.Conn) error {
		// Later months go first. For a listing with no siteReachedAt, their minis
		// are the proof that its own month was over.
		for _, record := range slices.Backward(records) {
			changed, err := a.importRecord(c, kind, record)
			if err != nil {
				return err
			}
			if changed {
				merged++
			}
		}
		return nil
	})
	return merged, err
}

func (a *Archive) importRecord(c *sqlite.Conn, kind string, record []byte) (changed bool, err error) {
	parsed, err := a.parseRecord(kind, record)
	if err != nil {
		return false, err
	}
	if err := a.claimSite(c, parsed.site); err != nil {
		return false, err
	}
	return parsed.merge(c)
}

func (a *Archive) parseRecord(kind string, record []byte) (parsedRecord, error) {
	switch kind {
	case backup.KindListing:
		return a.parseListing(record)
	case backup.KindPuzzle:
		return a.parsePuzzle(record)
	default:
		return parsedRecord{}, fmt.Errorf("the archive has no records of kind %q", kind)
	}
}

// isStamp is false for a time that the tables would take for none.
func isStamp(t time.Time) bool { return sqlite.Micros(t) != 0 }

func (a *Archive) parseListing(line []byte) (parsedRecord, error) {
	record, extra, err := jsondoc.Split[listingRecord](line)
	if err != nil {
		return parsedRecord{}, err
	}
	if record.Site == "" || record.Month.Year == 0 || !isStamp(record.FetchedAt) {
		return parsedRecord{}, errors.New("a listing needs a site, a month and fetchedAt")
	}
	r, err := record.reading(extra)
	if err != nil {
		return parsedRecord{}, err
	}
	merge := func(c *sqlite.Conn) (bool, error) {
		cannotExist := len(r.entries) == 0 && !minis.CanBeListed(r.month.Day(1).Start(), r.fetched)
		if cannotExist {
			return false, nil
		}
		return a.mergeImported(c, r)
	}
	return parsedRecord{site: record.Site, merge: merge}, nil
}

func (record listingRecord) reading(extra []byte) (reading, error) {
	r := reading{
		month:     record.Month,
		fetched:   record.FetchedAt,
		expires:   record.ExpiresAt,
		etag:      record.ETag,
		reached:   record.SiteReachedAt,
		formerIDs: record.FormerIDs,
		extra:     extra,
	}
	for _, doc := range record.Entries {
		entry := readEntry{doc: doc, firstSeen: record.FetchedAt}
		if err := json.Unmarshal(doc, &entry.Entry); err != nil {
			return reading{}, err
		}
		if seen := record.FirstSeenAt[entry.Date]; isStamp(seen) {
			entry.firstSeen = seen
		}
		r.entries = append(r.entries, entry)
	}
	return r, r.check()
}

func (a *Archive) parsePuzzle(line []byte) (parsedRecord, error) {
	record, extra, err := jsondoc.Split[puzzleRecord](line)
	if err != nil {
		return parsedRecord{}, err
	}
	var p puzzle.Puzzle
	if err := json.Unmarshal(record.Puzzle, &p); err != nil {
		return parsedRecord{}, err
	}
	isWhole := record.Site != "" && isStamp(record.FetchedAt) && p.ID != ""
	if !isWhole || !p.Date.IsZero() {
		return parsedRecord{}, errors.New("a puzzle needs a site, fetchedAt and an id, and has no date of its own")
	}
	if err := p.Validate(); err != nil {
		return parsedRecord{}, err
	}
	row := puzzleRow{
		id:       p.ID,
		fetched:  record.FetchedAt,
		lossy:    p.Lossy,
		pageDate: record.PageDate,
		doc:      bytes.TrimSpace(record.Puzzle),
		extra:    extra,
	}
	merge := func(c *sqlite.Conn) (bool, error) { return a.importPuzzle(c, row) }
	return parsedRecord{site: record.Site, merge: merge}, nil
}

func (a *Archive) importPuzzle(c *sqlite.Conn, row puzzleRow) (changed bool, err error) {
	var stored storedPuzzle
	found, err := sqlite.Found(c.Row("SELECT fetched, lossy FROM puzzles WHERE id = ?", row.id).
		Scan(sqlite.Time(&stored.fetched), &stored.lossy))
	if err != nil {
		return false, err
	}
	isBetter := isLater(row.fetched, stored.fetched, a.now())
	if found && row.lossy != stored.lossy {
		isBetter = stored.lossy
	}
	if !isBetter {
		return false, nil
	}
	return true, row.write(c)
}
