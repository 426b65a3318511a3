package archive

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// cacheLag is how much older than our request an honest page can be, since
// Crosshare's CDN keeps one for two hours.
const cacheLag = 3 * time.Hour

// reading is a month's listing on its way into the archive, from the site or a backup.
type reading struct {
	month   scraper.Month
	fetched time.Time
	served  time.Time // on the site's clock; zero if it gave none
	expires time.Time
	etag    string
	// entries is empty if the month has no minis, or the page had not changed.
	entries []readEntry
	// drifted marks a page that was only partly understood.
	drifted bool

	// These come only from a backup.
	reached   *time.Time
	formerIDs []formerID
	extra     []byte
}

// readEntry is an entry of a reading.
type readEntry struct {
	scraper.Entry
	doc       []byte // with any fields that only a newer miniwatch knows
	firstSeen time.Time
}

func (e readEntry) pair() pair { return pair{date: e.Date, id: e.ID} }

// pair is a day and an id that it has or had.
type pair struct {
	date puzzle.Date
	id   string
}

// formerID is an id that a day has lost.
type formerID struct {
	Date   puzzle.Date `json:"date"`
	ID     string      `json:"id"`
	SeenAt time.Time   `json:"seenAt"`
}

func (r reading) lists(p pair) bool {
	return slices.ContainsFunc(r.entries, func(e readEntry) bool { return e.pair() == p })
}

// check reports what Crosshare cannot have served for this month.
func (r reading) check() error {
	if r.reached != nil && r.reached.After(r.fetched) {
		return errors.New("siteReachedAt cannot be after fetchedAt")
	}
	belongs := func(date puzzle.Date, id string) bool {
		return date.Valid() && scraper.MonthOf(date) == r.month && minis.IDPattern.MatchString(id)
	}
	for i, entry := range r.entries {
		if !belongs(entry.Date, entry.ID) {
			return fmt.Errorf("entry %d needs an id and a date in %s", i+1, r.month)
		}
	}
	for i, former := range r.formerIDs {
		if !belongs(former.Date, former.ID) {
			return fmt.Errorf("former id %d needs an id and a date in %s", i+1, r.month)
		}
	}
	return nil
}

// siteReached returns a time that the site had surely reached when it served the
// reading. Our clock is believed if the site's agrees. Otherwise the proof is
// the newest mini that the site has listed.
func (r reading) siteReached(c *sqlite.Conn) (time.Time, error) {
	if r.reached != nil {
		return *r.reached, nil
	}
	limit := r.fetched
	if !r.served.IsZero() && r.served.Before(limit) {
		limit = r.served
	}
	clocksAgree := r.fetched.Sub(r.served).Abs() <= cacheLag
	if clocksAgree {
		return limit, nil
	}
	// A mini after the limit is only scheduled.
	var newest time.Time
	err := c.Row("SELECT unixepoch(max(date)) * 1000000 FROM entries WHERE date <= ?", puzzle.DateOf(limit).String()).
		Scan(sqlite.Time(&newest))
	return newest, err
}
