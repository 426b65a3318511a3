package archive

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/minis"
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
	if !month.Day(1).Valid() {
		return Listing{}, fail.Usage("%s is not a month", month)
	}
	found, err := look(ctx, a, mode, func(ctx context.Context, l *lookup) (answer[[]Entry], error) {
		return l.listing(ctx, month)
	})
	if err != nil {
		return Listing{}, err
	}
	return Listing{Month: month, Entries: found.value, Freshness: found.freshness}, nil
}

func (l *lookup) listing(ctx context.Context, month scraper.Month) (answer[[]Entry], error) {
	stored, err := l.archive.month(ctx, month)
	if err != nil {
		return answer[[]Entry]{}, err
	}
	l.hasAnswer = stored.days != 0

	wanted := month.Last()
	if month == scraper.MonthOf(l.today()) {
		wanted = l.today()
	}
	refreshed, err := l.refreshMonth(ctx, wanted)
	if err != nil {
		return answer[[]Entry]{}, err
	}
	first, last := span(month)
	entries, err := l.archive.entries(ctx, "WHERE date BETWEEN ? AND ? ORDER BY date DESC", first, last)
	return answer[[]Entry]{value: entries, freshness: refreshed.freshness()}, err
}

// refreshedMonth is a listing after an attempt to bring it up to date.
type refreshedMonth struct {
	storedMonth
	staleBecause error // nil if it is up to date
}

func (m refreshedMonth) freshness() miniwatch.Freshness {
	return freshnessOf(m.fetched, m.staleBecause)
}

// refreshMonth brings the listing that wanted is in up to date. It fails only
// if no stored listing can stand in.
func (l *lookup) refreshMonth(ctx context.Context, wanted puzzle.Date) (refreshedMonth, error) {
	if err := checkDate(wanted); err != nil {
		return refreshedMonth{}, err
	}
	month := scraper.MonthOf(wanted)
	stored, err := l.archive.month(ctx, month)
	if err != nil {
		return refreshedMonth{}, err
	}
	isCached := l.mode != Refresh && stored.isCurrent(l.now, wanted)
	if isCached || !minis.CanBeListed(wanted.Start(), l.now) {
		return refreshedMonth{storedMonth: stored}, nil
	}

	cause := l.ask(ctx, l.archive.listingDownload(wanted))
	if cause == nil {
		stored, err = l.archive.month(ctx, month)
		return refreshedMonth{storedMonth: stored}, err
	}
	if !stored.exists() || !allowsStale(cause) {
		return refreshedMonth{}, cause
	}
	return refreshedMonth{storedMonth: stored, staleBecause: cause}, nil
}

func listingKey(month scraper.Month) string { return "the listing of " + month.String() }

func (a *Archive) listingDownload(wanted puzzle.Date) download {
	month := scraper.MonthOf(wanted)
	return download{
		key: listingKey(month),
		isNeeded: func(ctx context.Context) (bool, error) {
			stored, err := a.month(ctx, month)
			return !stored.isCurrent(a.now(), wanted), err
		},
		fetch: func(ctx context.Context, client *scraper.Client) error { return a.fetchListing(ctx, client, month) },
	}
}

func (a *Archive) fetchListing(ctx context.Context, client *scraper.Client, month scraper.Month) error {
	stored, err := a.month(ctx, month)
	if err != nil {
		return err
	}
	listing, err := client.Revalidate(ctx, month, stored.etag)
	if err != nil {
		return err
	}
	if listing.Drift != nil {
		a.noteDrift()
	}
	isEmpty := len(listing.Entries) == 0 && !listing.NotModified
	if isEmpty && stored.days != 0 {
		return &scraper.Error{
			Kind:   scraper.NotFound,
			URL:    listing.URL,
			Status: http.StatusNotFound,
			Detail: "expected the minis that this month had before, found no page; the route may have moved",
		}
	}
	if isEmpty {
		listing.MaxAge = emptyMaxAge
	}
	return a.saveListing(ctx, listing)
}

// Remember stores a listing that was just read through [Archive.Live], so that
// it feeds the registry too. It ignores one that is nil or empty, and makes no request.
func (a *Archive) Remember(ctx context.Context, listing *scraper.Listing) error {
	if listing == nil || len(listing.Entries) == 0 {
		return nil
	}
	if a.Live() == nil {
		return fail.Usage("an archive with no client does not know whose listing that is; open it with one")
	}
	if !strings.HasPrefix(listing.URL, a.site()+"/") || listing.FetchedAt.IsZero() {
		return fail.Usage("expected a listing that the archive's client read from %s", a.site())
	}
	return a.saveListing(ctx, listing)
}

func (a *Archive) saveListing(ctx context.Context, listing *scraper.Listing) error {
	fetched := listing.FetchedAt
	if clock.Ahead(fetched, a.now()) { // the clock was set back during the request
		fetched = a.now()
	}
	r := reading{
		month:   listing.Month,
		fetched: fetched,
		served:  listing.ServedAt,
		expires: fetched.Add(listing.MaxAge),
		etag:    listing.ETag,
		drifted: listing.Drift != nil,
	}
	for _, entry := range listing.Entries {
		doc, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		r.entries = append(r.entries, readEntry{Entry: entry, doc: doc, firstSeen: fetched})
	}
	if err := r.check(); err != nil {
		return fail.Mark(miniwatch.Usage, err)
	}
	return a.save(ctx, listingKey(listing.Month), func(c *sqlite.Conn) error { return a.mergeLive(c, r) })
}

// entries returns the stored entries that the rest of a query selects.
func (a *Archive) entries(ctx context.Context, selection string, args ...any) ([]Entry, error) {
	return query(ctx, a, func(c *sqlite.Conn) ([]Entry, error) {
		return sqlite.All(c, a.scanEntry, "SELECT doc, "+isSaved+" FROM entries "+selection, args...)
	})
}

const isSaved = "EXISTS (SELECT 1 FROM puzzles WHERE puzzles.id = entries.id)"

func (a *Archive) scanEntry(row sqlite.Row) (entry Entry, err error) {
	var doc []byte
	if err := row.Scan(&doc, &entry.Saved); err != nil {
		return Entry{}, err
	}
	if err := json.Unmarshal(doc, &entry.Entry); err != nil {
		return Entry{}, a.db.Damaged(err)
	}
	return entry, nil
}

// latest returns the newest entry that meets a condition, or the zero Entry.
func (a *Archive) latest(ctx context.Context, condition string, args ...any) (Entry, error) {
	entries, err := a.entries(ctx, "WHERE "+condition+" ORDER BY date DESC LIMIT 1", args...)
	if err != nil || len(entries) == 0 {
		return Entry{}, err
	}
	return entries[0], nil
}

func (a *Archive) newestSaved(ctx context.Context, today puzzle.Date) (Entry, error) {
	return a.latest(ctx, "date <= ? AND "+isSaved, today.String())
}
