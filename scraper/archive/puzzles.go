package archive

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Puzzle returns the puzzle that ref names. The zero Ref gives the newest that
// can be had, under its true date, with the freshness of the listing. A date
// never gives another day's puzzle. An id that no stored listing has gives a
// puzzle with no date.
func (a *Archive) Puzzle(ctx context.Context, ref scraper.Ref, mode Mode) (*puzzle.Puzzle, miniwatch.Freshness, error) {
	found, freshness, err := a.lookup(mode).find(ctx, ref)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	p := &puzzle.Puzzle{}
	if err = json.Unmarshal(found.doc, p); err == nil {
		err = cmp.Or(p.Date.UnmarshalText([]byte(found.date)), p.Validate())
	}
	if err != nil {
		return nil, miniwatch.Freshness{}, a.db.Damaged(err)
	}
	return p, freshness, nil
}

// PuzzleJSON is [Archive.Puzzle] as one JSON object, with a "freshness" field.
// It hands on the stored bytes without decoding them.
func (a *Archive) PuzzleJSON(ctx context.Context, ref scraper.Ref, mode Mode) ([]byte, miniwatch.Freshness, error) {
	found, freshness, err := a.lookup(mode).find(ctx, ref)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	added, err := json.Marshal(struct {
		Date      string              `json:"date,omitempty"`
		Freshness miniwatch.Freshness `json:"freshness"`
	}{found.date, freshness})
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	return slices.Concat(found.doc[:len(found.doc)-1], []byte(","), added[1:]), freshness, nil
}

// Find returns the entry for a date, asking for its listing if that is needed.
func (a *Archive) Find(ctx context.Context, date puzzle.Date) (scraper.Entry, error) {
	return a.lookup(Default).entry(ctx, scraper.Ref{Date: date})
}

// storedPuzzle is zero if the puzzle is not stored.
type storedPuzzle struct {
	doc     []byte
	date    string
	fetched time.Time
	lossy   bool
}

func (p storedPuzzle) exact() bool { return len(p.doc) > 0 && !p.lossy }

func (a *Archive) stored(ctx context.Context, ref scraper.Ref) (p storedPuzzle, err error) {
	query, key := "SELECT doc, coalesce((SELECT max(date) FROM entries WHERE id = ?1), ''), fetched, lossy FROM puzzles WHERE id = ?1", ref.ID
	if !ref.Date.IsZero() {
		query, key = "SELECT puzzles.doc, date, fetched, lossy FROM entries JOIN puzzles USING (id) WHERE date = ?", ref.Date.String()
	}
	err = a.db.Read(ctx, func(c *sqlite.Conn) error {
		_, err := sqlite.Found(c.Row(query, key).Scan(&p.doc, &p.date, sqlite.Time(&p.fetched), &p.lossy))
		return err
	})
	return p, err
}

func (l *lookup) find(ctx context.Context, ref scraper.Ref) (storedPuzzle, miniwatch.Freshness, error) {
	if ref.ID == "" && ref.Date.IsZero() {
		return l.newest(ctx)
	}
	if ref.ID != "" {
		ref.Date = puzzle.Date{}
	}
	stored, err := l.stored(ctx, ref)
	if err != nil || stored.exact() && l.mode != Refresh {
		return stored, miniwatch.Freshness{FetchedAt: stored.fetched}, err
	}
	entry, err := l.entry(ctx, ref)
	if err != nil {
		return stored, miniwatch.Freshness{}, err
	}
	return l.refreshPuzzle(ctx, entry)
}

func (l *lookup) entry(ctx context.Context, ref scraper.Ref) (scraper.Entry, error) {
	if ref.ID != "" {
		listed, err := l.latest(ctx, "id = ?", ref.ID)
		return cmp.Or(listed.Entry, scraper.Entry{ID: ref.ID, URL: ref.URL}), err
	}
	if ref.Date.After(puzzle.DateOf(l.now)) {
		return scraper.Entry{}, l.live.NoMini(ref.Date)
	}
	listed, err := l.On(ctx, ref.Date)
	if err != nil || listed.ID != "" {
		return listed.Entry, err
	}
	freshness, cause, err := l.refreshMonth(ctx, scraper.MonthOf(ref.Date), ref.Date)
	if err != nil {
		return scraper.Entry{}, err
	}
	if listed, err = l.On(ctx, ref.Date); err != nil || listed.ID != "" {
		return listed.Entry, err
	}
	if cause != nil && freshness.FetchedAt.Before(ref.Date.End()) {
		return scraper.Entry{}, cause // the listing is too old to say that the day had none
	}
	return scraper.Entry{}, l.live.NoMini(ref.Date)
}

// refreshPuzzle fetches a puzzle unless its exact copy is stored.
func (l *lookup) refreshPuzzle(ctx context.Context, entry scraper.Entry) (storedPuzzle, miniwatch.Freshness, error) {
	ref := scraper.Ref{ID: entry.ID, Date: entry.Date}
	before, err := l.stored(ctx, ref)
	if err != nil || before.exact() && l.mode != Refresh || before.lossy && l.mode == Offline {
		return before, miniwatch.Freshness{FetchedAt: before.fetched}, err
	}
	l.hasAnswer = l.hasAnswer || before.doc != nil
	key, force := "puzzle "+entry.ID, l.mode == Refresh
	cause := l.ask(ctx, key, func(ctx context.Context, client *scraper.Client) error {
		now, err := l.stored(ctx, ref)
		if err != nil || !force && (now.exact() || before.doc == nil && now.lossy) { // another caller got it meanwhile
			return err
		}
		return l.fetchPuzzle(ctx, client, key, entry, now)
	})
	if cause == nil {
		after, err := l.stored(ctx, scraper.Ref{ID: entry.ID})
		after.date = cmp.Or(entry.Date.String(), after.date)
		return after, miniwatch.Freshness{FetchedAt: after.fetched}, err
	}
	if before.doc == nil {
		return before, miniwatch.Freshness{}, cause
	}
	freshness, err := despite(cause, before.fetched)
	return before, freshness, err
}

func (a *Archive) fetchPuzzle(ctx context.Context, client *scraper.Client, key string, entry scraper.Entry, stored storedPuzzle) error {
	fetch := client.Puzzle
	if stored.doc != nil {
		fetch = client.Page // the export could not improve on what we have
	}
	p, err := fetch(ctx, entry)
	if err != nil {
		return err
	}
	if p.Lossy {
		a.noteDrift()
	}
	p.Date = puzzle.Date{}
	doc, err := json.Marshal(p)
	if err != nil {
		return err
	}
	if _, unknown, _ := jsondoc.Split[puzzle.Puzzle](stored.doc); unknown != nil {
		doc = jsondoc.Overlay(unknown, doc)
	}
	return a.store(ctx, key, func(c *sqlite.Conn) error {
		return c.Exec(upsertPuzzle+"WHERE excluded.lossy <= lossy", p.ID, sqlite.Micros(client.Now()), p.Lossy, doc, nil)
	})
}

const upsertPuzzle = `INSERT INTO puzzles (id, fetched, lossy, doc, extra) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO
	UPDATE SET fetched = excluded.fetched, lossy = excluded.lossy, doc = excluded.doc, extra = coalesce(excluded.extra, extra) `

func (l *lookup) newest(ctx context.Context) (storedPuzzle, miniwatch.Freshness, error) {
	fallback, err := l.newestSaved(ctx, puzzle.DateOf(l.now))
	if err != nil {
		return storedPuzzle{}, miniwatch.Freshness{}, err
	}
	l.hasAnswer = fallback.Saved
	found, freshness, cause := l.newestListed(ctx)
	if cause == nil || !fallback.Saved {
		return found, freshness, cause
	}
	month, err := l.month(ctx, scraper.MonthOf(fallback.Date))
	if err != nil {
		return storedPuzzle{}, miniwatch.Freshness{}, err
	}
	if freshness, err = despite(cause, month.fetched); err != nil {
		return storedPuzzle{}, miniwatch.Freshness{}, err
	}
	found, err = l.stored(ctx, scraper.Ref{Date: fallback.Date})
	return found, freshness, err
}

// newestListed returns the newest mini of this month or the last.
func (l *lookup) newestListed(ctx context.Context) (storedPuzzle, miniwatch.Freshness, error) {
	today := puzzle.DateOf(l.now)
	var (
		freshness miniwatch.Freshness
		stale     error
	)
	for _, last := range []puzzle.Date{today, scraper.MonthOf(today).Add(-1).Last()} {
		month := scraper.MonthOf(last)
		listed, cause, err := l.refreshMonth(ctx, month, last)
		if err != nil {
			return storedPuzzle{}, miniwatch.Freshness{}, cmp.Or(stale, err)
		}
		if stale == nil {
			freshness, stale = listed, cause
		}
		if errors.Is(stale, scraper.Refused) || l.hasAnswer && !time.Now().Before(l.giveUp) {
			l.mode = Offline
		}
		entry, err := l.latest(ctx, "date BETWEEN ? AND ?", month.Day(1).String(), last.String())
		if err != nil {
			return storedPuzzle{}, miniwatch.Freshness{}, err
		}
		if entry.ID == "" {
			continue
		}
		found, own, err := l.refreshPuzzle(ctx, entry.Entry)
		if errors.Is(err, ErrNotStored) {
			err = cmp.Or(stale, err)
		}
		if own.Stale && !freshness.Stale {
			freshness = own
		}
		return found, freshness, err
	}
	return storedPuzzle{}, miniwatch.Freshness{}, cmp.Or(stale, l.live.NoRecentMini())
}
