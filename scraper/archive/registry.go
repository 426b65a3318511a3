package archive

import (
	"context"
	"encoding/json"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const selectEntries = "SELECT doc, EXISTS (SELECT 1 FROM puzzles WHERE puzzles.id = entries.id) FROM entries "

func (a *Archive) scanEntry(row sqlite.Row) (entry Entry, err error) {
	var doc []byte
	if err := row.Scan(&doc, &entry.Saved); err != nil {
		return entry, err
	}
	if err := json.Unmarshal(doc, &entry.Entry); err != nil {
		return entry, a.db.Damaged(err)
	}
	return entry, nil
}

// latest returns the newest entry that meets a condition, or the zero Entry.
func (a *Archive) latest(ctx context.Context, condition string, args ...any) (entry Entry, err error) {
	err = a.db.Read(ctx, func(c *sqlite.Conn) (err error) {
		entry, err = a.scanEntry(c.Row(selectEntries+"WHERE "+condition+" ORDER BY date DESC LIMIT 1", args...))
		_, err = sqlite.Found(err)
		return err
	})
	return entry, err
}

func (a *Archive) newestSaved(ctx context.Context, today puzzle.Date) (Entry, error) {
	return a.latest(ctx, "date <= ? AND EXISTS (SELECT 1 FROM puzzles WHERE puzzles.id = entries.id)", today.String())
}

// On returns the stored entry for a date, or the zero Entry. It makes no request.
func (a *Archive) On(ctx context.Context, date puzzle.Date) (Entry, error) {
	return a.latest(ctx, "date = ?", date.String())
}

// MiniOn returns the id and title of a date's mini, or "" if no stored listing
// has it. It makes no request.
func (a *Archive) MiniOn(ctx context.Context, date puzzle.Date) (id, title string, err error) {
	entry, err := a.On(ctx, date)
	return entry.ID, entry.Title, err
}

// DateOf returns the date of the mini with that id, or the zero Date if no
// stored listing has it. It makes no request.
func (a *Archive) DateOf(ctx context.Context, id string) (puzzle.Date, error) {
	entry, err := a.latest(ctx, "id = ?", id)
	return entry.Date, err
}

// Gaps holds the days that are known to have had no mini.
type Gaps struct{ months map[string]storedMonth }

// Has reports whether a listing fetched after date had ended lacks it.
func (g Gaps) Has(date puzzle.Date) bool {
	m := g.months[scraper.MonthOf(date).String()]
	return m.days&(1<<date.Day) == 0 && !m.fetched.Before(date.End())
}

// Gaps returns the days with no mini. It makes no request.
func (a *Archive) Gaps(ctx context.Context) (Gaps, error) {
	gaps := Gaps{map[string]storedMonth{}}
	return gaps, a.db.Read(ctx, func(c *sqlite.Conn) error {
		return c.Each(func(row sqlite.Row) error {
			var (
				month string
				m     storedMonth
			)
			err := row.Scan(&month, sqlite.Time(&m.fetched), &m.days)
			gaps.months[month] = m
			return err
		}, "SELECT month, fetched, days FROM months")
	})
}

// MonthCount says what is stored of a month.
type MonthCount struct {
	Month scraper.Month `json:"month"`
	// Listed is nil if the month was never fetched.
	Listed    *int      `json:"listed"`
	Saved     int       `json:"saved"`
	FetchedAt time.Time `json:"fetchedAt,omitzero"`
}

// Months returns each month from this one back to 2020-04. It makes no request.
func (a *Archive) Months(ctx context.Context) ([]MonthCount, error) {
	stored := map[string]MonthCount{}
	err := a.db.Read(ctx, func(c *sqlite.Conn) error {
		return c.Each(func(row sqlite.Row) error {
			var (
				month string
				count MonthCount
			)
			err := row.Scan(&month, sqlite.Time(&count.FetchedAt), &count.Listed, &count.Saved)
			stored[month] = count
			return err
		}, `SELECT month, months.fetched, count(entries.id), count(puzzles.id) FROM months
			LEFT JOIN entries ON date BETWEEN month || '-01' AND month || '-31'
			LEFT JOIN puzzles ON puzzles.id = entries.id GROUP BY month`)
	})
	counts := []MonthCount{}
	for _, month := range scraper.Months(a.live.Now()) {
		count := stored[month.String()]
		count.Month = month
		counts = append(counts, count)
	}
	return counts, err
}

// Summary is the archive at a glance.
type Summary struct {
	// Site is the address that filled the archive, if any has.
	Site    string      `json:"site,omitempty"`
	Months  int         `json:"months"`
	Puzzles int         `json:"puzzles"`
	Newest  puzzle.Date `json:"newest,omitzero"`
	// Blocked is a 403 or Retry-After that stops requests.
	Blocked *miniwatch.Problem `json:"blocked,omitempty"`
}

// Summary returns what is stored as of now. It makes no request.
func (a *Archive) Summary(ctx context.Context, now time.Time) (s Summary, err error) {
	newest, err := a.newestSaved(ctx, puzzle.DateOf(now))
	if err != nil {
		return s, err
	}
	s.Newest = newest.Date
	err = a.db.Read(ctx, func(c *sqlite.Conn) (err error) {
		if s.Site, err = siteOf(c); err != nil {
			return err
		}
		if order, err := readFailure(c, s.Site, now, keyRefused, keyWait); err != nil {
			return err
		} else if order != nil {
			s.Blocked = miniwatch.ProblemOf(order)
		}
		return c.Row("SELECT (SELECT count(*) FROM months), (SELECT count(*) FROM puzzles)").Scan(&s.Months, &s.Puzzles)
	})
	return s, err
}
