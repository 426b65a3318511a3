package archive

import (
	"context"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// RegistryEntry is a day and its canonical id. It holds nothing of the puzzle.
type RegistryEntry struct {
	Date puzzle.Date `json:"date"`
	// ID is empty if the day's mini has moved away, and no other has come.
	ID string `json:"id"`
	// FirstSeenAt is when a listing first gave the day that id.
	FirstSeenAt time.Time `json:"firstSeenAt"`
	// FormerIDs are the ids that the day has lost, oldest first.
	FormerIDs []string `json:"formerIds"`
}

// endOfTime is after any day that can be stored.
var endOfTime = puzzle.Date{Year: 9999, Month: time.December, Day: 31}

const selectRegistry = `SELECT date, id, first_seen FROM entries WHERE date BETWEEN ?1 AND ?2
	UNION SELECT date, '', 0 FROM former_ids
		WHERE date BETWEEN ?1 AND ?2 AND date NOT IN (SELECT date FROM entries)
	ORDER BY date`

// Registry returns each day from first to last that has or had an id, oldest
// first. A zero Date sets no limit. It makes no request.
func (a *Archive) Registry(ctx context.Context, first, last puzzle.Date) (entries []RegistryEntry, err error) {
	if last.IsZero() {
		last = endOfTime
	}
	err = a.store().Snapshot(ctx, func(c *sqlite.Conn) error {
		entries, err = a.readRegistry(c, first, last)
		return err
	})
	return entries, err
}

func (a *Archive) readRegistry(c *sqlite.Conn, first, last puzzle.Date) ([]RegistryEntry, error) {
	formers, err := a.formerIDs(c, first, last)
	if err != nil {
		return nil, err
	}
	lost := map[puzzle.Date][]string{}
	for _, former := range formers {
		lost[former.Date] = append(lost[former.Date], former.ID)
	}
	scan := func(row sqlite.Row) (entry RegistryEntry, err error) {
		err = row.Scan(a.dateColumn(&entry.Date), &entry.ID, sqlite.Time(&entry.FirstSeenAt))
		entry.FormerIDs = append([]string{}, lost[entry.Date]...)
		return entry, err
	}
	return sqlite.All(c, scan, selectRegistry, first.String(), last.String())
}

const selectFormerIDs = "SELECT date, id, seen FROM former_ids WHERE date BETWEEN ? AND ? ORDER BY seen, date, id"

// formerIDs returns the ids that the days from first to last have lost, oldest first.
func (a *Archive) formerIDs(c *sqlite.Conn, first, last puzzle.Date) ([]formerID, error) {
	scan := func(row sqlite.Row) (former formerID, err error) {
		err = row.Scan(a.dateColumn(&former.Date), &former.ID, sqlite.Time(&former.SeenAt))
		return former, err
	}
	return sqlite.All(c, scan, selectFormerIDs, first.String(), last.String())
}

// Change is a correction: a day that has lost an id.
type Change struct {
	Date     puzzle.Date `json:"date"`
	FormerID string      `json:"formerId"`
	// ID is the day's id now. It is empty if the day has no mini.
	ID string `json:"id,omitempty"`
	// MovedTo is the day that has the former id now, if any has.
	MovedTo puzzle.Date `json:"movedTo,omitzero"`
	SeenAt  time.Time   `json:"seenAt"`
}

// String describes the change in a sentence.
func (c Change) String() string {
	change := fmt.Sprintf("the mini of %s changed from %s to %s", c.Date, c.FormerID, c.ID)
	if c.ID == "" {
		change = fmt.Sprintf("%s no longer has the mini %s", c.Date, c.FormerID)
	}
	if c.MovedTo.IsZero() {
		return change
	}
	return fmt.Sprintf("%s; %s is now the mini of %s", change, c.FormerID, c.MovedTo)
}

const selectChanges = `SELECT date, id,
		coalesce((SELECT id FROM entries WHERE date = former_ids.date), ''),
		(SELECT max(date) FROM entries WHERE id = former_ids.id),
		seen
	FROM former_ids WHERE seen > ? ORDER BY seen, date, id`

// Changes returns the corrections that were seen after since, oldest first. It
// makes no request.
func (a *Archive) Changes(ctx context.Context, since time.Time) ([]Change, error) {
	scan := func(row sqlite.Row) (c Change, err error) {
		err = row.Scan(a.dateColumn(&c.Date), &c.FormerID, &c.ID, a.dateColumn(&c.MovedTo), sqlite.Time(&c.SeenAt))
		return c, err
	}
	return query(ctx, a, func(c *sqlite.Conn) ([]Change, error) {
		return sqlite.All(c, scan, selectChanges, sqlite.Micros(since))
	})
}
