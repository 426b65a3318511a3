package archive

import (
	"cmp"
	"context"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// MonthCount says what is stored of a month.
type MonthCount struct {
	Month scraper.Month `json:"month"`
	// Listed is nil if the month was never fetched.
	Listed    *int      `json:"listed"`
	Saved     int       `json:"saved"`
	FetchedAt time.Time `json:"fetchedAt,omitzero"`
}

const countMonths = `SELECT month, months.fetched, count(entries.id), count(puzzles.id) FROM months
	LEFT JOIN entries ON date BETWEEN month || '-01' AND month || '-31'
	LEFT JOIN puzzles ON puzzles.id = entries.id
	GROUP BY month`

// Months returns each month from this one back to 2020-04. It makes no request.
func (a *Archive) Months(ctx context.Context) ([]MonthCount, error) {
	stored := map[string]MonthCount{}
	collect := func(row sqlite.Row) error {
		var month string
		var count MonthCount
		if err := row.Scan(&month, sqlite.Time(&count.FetchedAt), &count.Listed, &count.Saved); err != nil {
			return err
		}
		stored[month] = count
		return nil
	}
	if err := a.read(ctx, func(c *sqlite.Conn) error { return c.Each(collect, countMonths) }); err != nil {
		return nil, err
	}

	counts := []MonthCount{}
	for _, month := range scraper.Months(a.now()) {
		count := stored[month.String()]
		count.Month = month
		counts = append(counts, count)
	}
	return counts, nil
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
func (a *Archive) Summary(ctx context.Context, now time.Time) (Summary, error) {
	newest, err := a.newestSaved(ctx, puzzle.DateOf(now))
	if err != nil {
		return Summary{}, err
	}
	return query(ctx, a, func(c *sqlite.Conn) (Summary, error) {
		site, err := filledFrom(c)
		if err != nil {
			return Summary{}, err
		}
		holds, err := siteHolds(c, cmp.Or(site, a.site()), now)
		if err != nil {
			return Summary{}, err
		}
		summary := Summary{Site: site, Newest: newest.Date}
		if len(holds) > 0 {
			summary.Blocked = miniwatch.ProblemOf(errorOf(holds[0]))
		}
		counts := c.Row("SELECT (SELECT count(*) FROM months), (SELECT count(*) FROM puzzles)")
		err = counts.Scan(&summary.Months, &summary.Puzzles)
		return summary, err
	})
}
