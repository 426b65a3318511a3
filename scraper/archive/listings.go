package archive

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// emptyMaxAge is the cache time of a month with no minis, whose 404 has none.
const emptyMaxAge = 5 * time.Minute

// Entry is a day of a listing.
type Entry struct {
	scraper.Entry
	// Saved reports whether the puzzle is stored.
	Saved bool `json:"saved"`
}

// Listing is a month of minis, newest first.
type Listing struct {
	Month     scraper.Month       `json:"month"`
	Entries   []Entry             `json:"entries"`
	Freshness miniwatch.Freshness `json:"freshness"`
}

// Listing returns a month. One that has no minis has no entries.
func (a *Archive) Listing(ctx context.Context, month scraper.Month, mode Mode) (Listing, error) {
	l := a.lookup(mode)
	stored, err := a.month(ctx, month)
	if err != nil {
		return Listing{}, err
	}
	l.hasAnswer = stored.days != 0
	listing := Listing{Month: month}
	if listing.Freshness, _, err = l.refreshMonth(ctx, month, puzzle.Date{}); err != nil {
		return Listing{}, err
	}
	err = a.db.Read(ctx, func(c *sqlite.Conn) (err error) {
		listing.Entries, err = sqlite.All(c, a.scanEntry, selectEntries+"WHERE date BETWEEN ? AND ? ORDER BY date DESC",
			month.Day(1).String(), month.Last().String())
		return err
	})
	return listing, err
}

// storedMonth is what is known of a listing. It is zero if that was never fetched.
type storedMonth struct {
	fetched, expires time.Time
	etag             string
	days             uint32 // bit n is set if day n has an entry
}

func (a *Archive) month(ctx context.Context, month scraper.Month) (stored storedMonth, err error) {
	err = a.db.Read(ctx, func(c *sqlite.Conn) (err error) {
		stored, err = readMonth(c, month)
		return err
	})
	return stored, err
}

func readMonth(c *sqlite.Conn, month scraper.Month) (m storedMonth, err error) {
	_, err = sqlite.Found(c.Row("SELECT fetched, expires, etag, days FROM months WHERE month = ?", month.String()).
		Scan(sqlite.Time(&m.fetched), sqlite.Time(&m.expires), &m.etag, &m.days))
	return m, err
}

// serves reports whether the listing can be used as it is. Its cache time must
// not hide the month's end, nor the start of a day that is wanted and missing.
func (m storedMonth) serves(now time.Time, month scraper.Month, wanted puzzle.Date) bool {
	passed := func(t time.Time) bool { return m.fetched.Before(t) && !now.Before(t) }
	return clock.Within(now, m.fetched, m.expires) && !passed(month.Last().End()) &&
		(wanted.IsZero() || m.days&(1<<wanted.Day) != 0 || !passed(wanted.Start()))
}

// refreshMonth brings a listing up to date if it can. If it cannot, but one is
// stored, that is stale, and cause says why.
func (l *lookup) refreshMonth(ctx context.Context, month scraper.Month, wanted puzzle.Date) (freshness miniwatch.Freshness, cause, err error) {
	stored, err := l.month(ctx, month)
	if err != nil || l.mode != Refresh && stored.serves(l.now, month, wanted) {
		return miniwatch.Freshness{FetchedAt: stored.fetched}, nil, err
	}
	key, force := "the listing of "+month.String(), l.mode == Refresh
	cause = l.ask(ctx, key, func(ctx context.Context, client *scraper.Client) error {
		stored, err := l.month(ctx, month)
		if err != nil || !force && stored.serves(client.Now(), month, wanted) { // another caller got it meanwhile
			return err
		}
		return l.fetchMonth(ctx, client, key, month, stored)
	})
	if cause == nil {
		stored, err = l.month(ctx, month)
		return miniwatch.Freshness{FetchedAt: stored.fetched}, nil, err
	}
	if stored.fetched.IsZero() {
		return miniwatch.Freshness{}, nil, cause
	}
	freshness, err = despite(cause, stored.fetched)
	return freshness, cause, err
}

func (a *Archive) fetchMonth(ctx context.Context, client *scraper.Client, key string, month scraper.Month, stored storedMonth) error {
	asked := client.Now()
	listing, err := client.Revalidate(ctx, month, stored.etag)
	if err != nil {
		return err
	}
	if listing.Drift != nil {
		a.noteDrift()
	}
	if len(listing.Entries) == 0 && !listing.NotModified {
		if stored.days != 0 {
			return &scraper.Error{Kind: scraper.NotFound, URL: listing.URL, Status: http.StatusNotFound,
				Detail: "expected the minis that this month had before, found no page; the route may have moved"}
		}
		listing.MaxAge = emptyMaxAge
	}
	docs := make([]json.RawMessage, len(listing.Entries))
	for i, entry := range listing.Entries {
		if docs[i], err = json.Marshal(entry); err != nil {
			return err
		}
	}
	record := listingRecord{Month: month, FetchedAt: asked, ExpiresAt: asked.Add(listing.MaxAge), ETag: listing.ETag, Entries: docs}
	return a.store(ctx, key, func(c *sqlite.Conn) error {
		_, err := mergeListing(c, record, listing.Entries, nil, true)
		return err
	})
}

// mergeListing stores a listing without dropping a day that it lacks. Unless
// it is newer than what is stored, it only fills gaps.
func mergeListing(c *sqlite.Conn, r listingRecord, entries []scraper.Entry, extra []byte, newer bool) (changed bool, err error) {
	first, last := r.Month.Day(1).String(), r.Month.Last().String()
	type day struct {
		date, id string
		doc      []byte
	}
	days, err := sqlite.All(c, func(row sqlite.Row) (d day, err error) {
		err = row.Scan(&d.date, &d.id, &d.doc)
		return d, err
	}, "SELECT date, id, doc FROM entries WHERE date BETWEEN ? AND ?", first, last)
	if err != nil {
		return false, err
	}
	for i, entry := range entries {
		date, doc := entry.Date.String(), []byte(r.Entries[i])
		if !newer && slices.ContainsFunc(days, func(d day) bool { return d.date == date || d.id == entry.ID }) {
			continue
		}
		for _, old := range days {
			switch {
			case old.id != entry.ID:
			case old.date == date && entry.Width == 0: // a card says less than we know
				doc = jsondoc.Overlay(doc, old.doc)
			case old.date == date:
				doc = jsondoc.Overlay(old.doc, doc)
			case !slices.ContainsFunc(entries, func(e scraper.Entry) bool { return e.Date.String() == old.date }):
				err = errors.Join(err, c.Exec("DELETE FROM entries WHERE date = ?", old.date)) // the puzzle has moved
			}
		}
		changed = true
		if err = errors.Join(err, c.Exec(`INSERT INTO entries (date, id, doc) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET id = excluded.id, doc = excluded.doc`, date, entry.ID, doc)); err != nil {
			return false, err
		}
	}
	if newer {
		if err := c.Exec(`INSERT INTO months (month, fetched, expires, etag, days, extra) VALUES (?, ?, ?, ?, 0, ?)
			ON CONFLICT DO UPDATE SET fetched = excluded.fetched, expires = excluded.expires, etag = excluded.etag, extra = coalesce(excluded.extra, extra)`,
			r.Month.String(), sqlite.Micros(r.FetchedAt), sqlite.Micros(r.ExpiresAt), r.ETag, extra); err != nil {
			return false, err
		}
	}
	return changed || newer, c.Exec(`UPDATE months SET days =
		(SELECT coalesce(sum(1 << substr(date, 9)), 0) FROM entries WHERE date BETWEEN ? AND ?) WHERE month = ?`, first, last, r.Month.String())
}
