package archive

import (
	"context"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Day is what the stored listings say of one date.
type Day struct {
	Date puzzle.Date
	// ID and Title are empty if no stored listing has the day.
	ID    string
	Title string
	// FormerIDs are the ids that the day has lost, oldest first.
	FormerIDs []string
	// MayBeOutOfDate is set if the listing is missing or past its cache time.
	MayBeOutOfDate bool
}

// Day returns what is stored for a date. It makes no request.
func (a *Archive) Day(ctx context.Context, date puzzle.Date) (Day, error) {
	doubtful, err := a.MayBeOutOfDate(ctx, date)
	if err != nil {
		return Day{}, err
	}
	entry, err := a.On(ctx, date)
	if err != nil {
		return Day{}, err
	}
	formers, err := query(ctx, a, func(c *sqlite.Conn) ([]formerID, error) { return a.formerIDs(c, date, date) })
	if err != nil {
		return Day{}, err
	}
	day := Day{Date: date, ID: entry.ID, Title: entry.Title, MayBeOutOfDate: doubtful}
	for _, former := range formers {
		day.FormerIDs = append(day.FormerIDs, former.ID)
	}
	return day, nil
}

// MayBeOutOfDate reports whether a date's listing is missing or past its cache
// time, so that [Archive.Revalidate] would read it. It makes no request.
func (a *Archive) MayBeOutOfDate(ctx context.Context, date puzzle.Date) (bool, error) {
	if err := checkDate(date); err != nil {
		return false, err
	}
	month, err := a.month(ctx, scraper.MonthOf(date))
	if err != nil {
		return false, err
	}
	return !month.isCurrent(a.now(), date), nil
}

func checkDate(date puzzle.Date) error {
	if !date.Valid() {
		return fail.Usage("%04d-%02d-%02d is not a real date", date.Year, date.Month, date.Day)
	}
	return nil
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

// FormerDateOf returns the day that lost that id most recently, or the zero
// Date. It makes no request.
func (a *Archive) FormerDateOf(ctx context.Context, id string) (puzzle.Date, error) {
	return query(ctx, a, func(c *sqlite.Conn) (date puzzle.Date, err error) {
		row := c.Row("SELECT date FROM former_ids WHERE id = ? ORDER BY seen DESC LIMIT 1", id)
		_, err = sqlite.Found(row.Scan(a.dateColumn(&date)))
		return date, err
	})
}

// Revalidate reads a date's listing again if it is missing or past its cache
// time. If that fails, what was stored stays usable.
func (a *Archive) Revalidate(ctx context.Context, date puzzle.Date) error {
	month, err := a.newLookup(Default).refreshMonth(ctx, date)
	if err != nil {
		return err
	}
	return month.staleBecause
}

// Find returns the entry for a date, after revalidating its listing. If that
// fails, it returns the stored entry.
func (a *Archive) Find(ctx context.Context, date puzzle.Date) (scraper.Entry, error) {
	found, err := a.newLookup(Default).entryOn(ctx, date)
	return found.value, err
}

func (l *lookup) entryOn(ctx context.Context, date puzzle.Date) (answer[scraper.Entry], error) {
	noMini := &scraper.Error{Kind: scraper.NotFound, Detail: minis.Missing(date.Start(), l.now)}
	if date.After(l.today()) {
		return answer[scraper.Entry]{}, noMini
	}
	month, err := l.refreshMonth(ctx, date)
	if err != nil {
		return answer[scraper.Entry]{}, err
	}
	entry, err := l.archive.On(ctx, date)
	switch {
	case err != nil:
		return answer[scraper.Entry]{}, err
	case entry.ID != "":
		return answer[scraper.Entry]{value: entry.Entry, freshness: month.freshness()}, nil
	case month.staleBecause != nil && !month.rulesOut(date):
		return answer[scraper.Entry]{}, month.staleBecause
	default:
		return answer[scraper.Entry]{}, noMini
	}
}
