package archive

import (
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
// puzzle with the date that its own page gives, if any.
func (a *Archive) Puzzle(ctx context.Context, ref scraper.Ref, mode Mode) (*puzzle.Puzzle, miniwatch.Freshness, error) {
	found, err := a.findPuzzle(ctx, ref, mode)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	p, err := found.value.decode()
	if err != nil {
		return nil, miniwatch.Freshness{}, a.db.Damaged(err)
	}
	return p, found.freshness, nil
}

// PuzzleJSON is [Archive.Puzzle] as one JSON object, with a "freshness" field.
// It hands on the stored bytes without decoding them.
func (a *Archive) PuzzleJSON(ctx context.Context, ref scraper.Ref, mode Mode) ([]byte, miniwatch.Freshness, error) {
	found, err := a.findPuzzle(ctx, ref, mode)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	doc, err := found.value.encode(found.freshness)
	return doc, found.freshness, err
}

func (a *Archive) findPuzzle(ctx context.Context, ref scraper.Ref, mode Mode) (answer[storedPuzzle], error) {
	find := func() (answer[storedPuzzle], error) {
		return look(ctx, a, mode, func(ctx context.Context, l *lookup) (answer[storedPuzzle], error) {
			return l.puzzle(ctx, ref)
		})
	}
	if mode == Quick && a != nil {
		return a.cached(ctx, ref, find)
	}
	return find()
}

func (l *lookup) puzzle(ctx context.Context, ref scraper.Ref) (answer[storedPuzzle], error) {
	switch {
	case ref.ID != "":
		return l.puzzleByID(ctx, ref)
	case !ref.Date.IsZero():
		return l.puzzleOn(ctx, ref.Date)
	default:
		return l.newestPuzzle(ctx)
	}
}

// storedPuzzle is zero if the puzzle is not stored.
type storedPuzzle struct {
	doc     []byte // a JSON object, with no date
	date    puzzle.Date
	fetched time.Time
	lossy   bool
}

func (p storedPuzzle) exists() bool { return len(p.doc) > 0 }

func (p storedPuzzle) isExact() bool { return p.exists() && !p.lossy }

// answer hands the puzzle over. cause is why it could not be refreshed, or nil.
func (p storedPuzzle) answer(cause error) answer[storedPuzzle] {
	return answer[storedPuzzle]{value: p, freshness: freshnessOf(p.fetched, cause)}
}

func (p storedPuzzle) decode() (*puzzle.Puzzle, error) {
	decoded := &puzzle.Puzzle{}
	if err := json.Unmarshal(p.doc, decoded); err != nil {
		return nil, err
	}
	decoded.Date = p.date
	return decoded, decoded.Validate()
}

func (p storedPuzzle) encode(freshness miniwatch.Freshness) ([]byte, error) {
	added, err := json.Marshal(struct {
		Date      puzzle.Date         `json:"date,omitzero"`
		Freshness miniwatch.Freshness `json:"freshness"`
	}{Date: p.date, Freshness: freshness})
	if err != nil {
		return nil, err
	}
	// Two objects become one without the brace that ends the first and the one that starts the second.
	return slices.Concat(p.doc[:len(p.doc)-1], []byte(","), added[1:]), nil
}

const (
	selectPuzzleOn = "SELECT puzzles.doc, date, fetched, lossy FROM entries JOIN puzzles USING (id) WHERE date = ?"
	// The page's own date stands in for a listing's, unless that day is known to have lost the puzzle.
	selectPuzzleByID = `SELECT doc, coalesce(
			(SELECT max(date) FROM entries WHERE id = ?1),
			iif(EXISTS (SELECT 1 FROM former_ids WHERE date = page_date AND id = ?1), '', page_date)
		), fetched, lossy FROM puzzles WHERE id = ?1`
)

func (a *Archive) readPuzzle(ctx context.Context, selection, key string) (storedPuzzle, error) {
	return query(ctx, a, func(c *sqlite.Conn) (p storedPuzzle, err error) {
		row := c.Row(selection, key)
		_, err = sqlite.Found(row.Scan(&p.doc, a.dateColumn(&p.date), sqlite.Time(&p.fetched), &p.lossy))
		return p, err
	})
}

// suffices reports whether a stored puzzle can be handed over with no request.
func (l *lookup) suffices(stored storedPuzzle) bool { return stored.isExact() && l.mode != Refresh }

func (l *lookup) puzzleByID(ctx context.Context, ref scraper.Ref) (answer[storedPuzzle], error) {
	stored, err := l.archive.readPuzzle(ctx, selectPuzzleByID, ref.ID)
	if err != nil || l.suffices(stored) {
		return stored.answer(nil), err
	}
	listed, err := l.archive.latest(ctx, "id = ?", ref.ID)
	if err != nil {
		return answer[storedPuzzle]{}, err
	}
	if listed.ID == "" {
		return l.refreshPuzzle(ctx, scraper.Entry{ID: ref.ID, URL: ref.URL})
	}
	return l.refreshPuzzle(ctx, listed.Entry)
}

func (l *lookup) puzzleOn(ctx context.Context, date puzzle.Date) (answer[storedPuzzle], error) {
	stored, err := l.archive.readPuzzle(ctx, selectPuzzleOn, date.String())
	if err != nil || l.suffices(stored) {
		return stored.answer(nil), err
	}
	l.hasAnswer = stored.exists()

	listed, err := l.entryOn(ctx, date)
	if err != nil {
		return answer[storedPuzzle]{}, err
	}
	found, err := l.refreshPuzzle(ctx, listed.value)
	if err != nil {
		return answer[storedPuzzle]{}, err
	}
	// The puzzle may be fresh, and yet no longer be that day's.
	if !found.freshness.Stale && listed.freshness.Error != nil {
		found.freshness = listed.freshness
	}
	return found, nil
}

// refreshPuzzle fetches an entry's puzzle, unless its stored copy suffices.
func (l *lookup) refreshPuzzle(ctx context.Context, entry scraper.Entry) (answer[storedPuzzle], error) {
	before, err := l.archive.puzzleOf(ctx, entry)
	if err != nil || l.suffices(before) {
		return before.answer(nil), err
	}
	l.hasAnswer = l.hasAnswer || before.exists()

	cause := l.ask(ctx, l.archive.puzzleDownload(entry, before))
	switch {
	case cause == nil:
		after, err := l.archive.puzzleOf(ctx, entry)
		return after.answer(nil), err
	case !before.exists() || !allowsStale(cause):
		return answer[storedPuzzle]{}, cause
	case errors.Is(cause, ErrNotStored): // a lossy copy is no older for being read offline
		return before.answer(nil), nil
	default:
		return before.answer(cause), nil
	}
}

// puzzleOf returns an entry's stored puzzle, under the entry's date if it has one.
func (a *Archive) puzzleOf(ctx context.Context, entry scraper.Entry) (storedPuzzle, error) {
	stored, err := a.readPuzzle(ctx, selectPuzzleByID, entry.ID)
	if !entry.Date.IsZero() {
		stored.date = entry.Date
	}
	return stored, err
}

func puzzleKey(id string) string { return "puzzle " + id }

func (a *Archive) puzzleDownload(entry scraper.Entry, before storedPuzzle) download {
	return download{
		key: puzzleKey(entry.ID),
		isNeeded: func(ctx context.Context) (bool, error) {
			now, err := a.puzzleOf(ctx, entry)
			justArrived := now.exists() && !before.exists()
			return !now.isExact() && !justArrived, err
		},
		fetch: func(ctx context.Context, client *scraper.Client) error {
			return a.fetchPuzzle(ctx, client, entry, before)
		},
	}
}

func (a *Archive) fetchPuzzle(
	ctx context.Context, client *scraper.Client, entry scraper.Entry, old storedPuzzle,
) error {
	fetch := client.Puzzle
	if old.exists() {
		fetch = client.Page // the export could not improve on what we have
	}
	entry.Date = puzzle.Date{} // so that we learn the date that the page gives
	p, err := fetch(ctx, entry)
	if err != nil {
		return err
	}
	if p.Lossy {
		a.noteDrift()
	}

	row := puzzleRow{id: p.ID, fetched: client.Now(), lossy: p.Lossy, pageDate: p.Date}
	p.Date = puzzle.Date{}
	row.doc, err = json.Marshal(p)
	if err != nil {
		return err
	}
	// A refresh also mends a stored copy that cannot be read, which has no fields to keep.
	if _, unknown, _ := jsondoc.Split[puzzle.Puzzle](old.doc); unknown != nil {
		row.doc = jsondoc.Overlay(unknown, row.doc)
	}
	return a.save(ctx, puzzleKey(entry.ID), row.write)
}

// puzzleRow is a puzzle on its way into the archive.
type puzzleRow struct {
	id       string
	fetched  time.Time
	lossy    bool
	pageDate puzzle.Date
	doc      []byte
	extra    []byte
}

// write never puts a lossy copy in place of an exact one.
func (r puzzleRow) write(c *sqlite.Conn) error {
	return c.Exec(`INSERT INTO puzzles (id, fetched, lossy, page_date, doc, extra) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET fetched = excluded.fetched, lossy = excluded.lossy, page_date = excluded.page_date,
			doc = excluded.doc, extra = coalesce(excluded.extra, extra)
		WHERE excluded.lossy <= lossy`,
		r.id, sqlite.Micros(r.fetched), r.lossy, r.pageDate.String(), r.doc, r.extra)
}
