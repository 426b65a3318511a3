package archive

import (
	"context"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/gate"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper"
)

// The failures table has the holds on the whole site, whose keys match siteWide,
// and those on one listing or puzzle, under the key of its download.
const (
	siteWide    = "key GLOB 'site *'"
	selectHolds = "SELECT since, until, contact, kind, url, status, detail, retry_at FROM failures "
)

// siteKey gives each sort of hold its own row, so that a brief one cannot replace a lasting one.
func siteKey(hold gate.Hold) string {
	switch {
	case hold.Kind != scraper.Refused:
		return "site wait"
	case hold.Contact != "":
		return "site refused contact"
	case hold.Until.IsZero():
		return "site refused"
	default:
		return "site refused briefly"
	}
}

func scanHold(row sqlite.Row) (h gate.Hold, err error) {
	err = row.Scan(sqlite.Time(&h.Since), sqlite.Time(&h.Until), &h.Contact,
		&h.Kind, &h.URL, &h.Status, &h.Detail, sqlite.Time(&h.RetryAt))
	return h, err
}

func errorOf(h gate.Hold) *scraper.Error {
	return &scraper.Error{Kind: h.Kind, URL: h.URL, Status: h.Status, Detail: h.Detail, RetryAt: h.RetryAt}
}

func endOfRefusal(hold gate.Hold) string {
	if hold.Until.IsZero() {
		return "nothing asks again until a canary or a refresh succeeds"
	}
	return "only a canary or a refresh asks again before " + text.Stamp(hold.Until)
}

// siteHolds returns the holds on a whole site that are in force, refusals
// first. With "" for the site it returns those on any.
func siteHolds(c *sqlite.Conn, site string, now time.Time) ([]gate.Hold, error) {
	holds, err := sqlite.All(c, scanHold, selectHolds+"WHERE ? IN (site, '') AND "+siteWide+" ORDER BY key", site)
	return slices.DeleteFunc(holds, func(h gate.Hold) bool { return !h.InForce(now) }), err
}

// firstHold returns the first hold on the whole site that matters, or nil.
func (a *Archive) firstHold(ctx context.Context, now time.Time, matters func(gate.Hold) bool) (*gate.Hold, error) {
	holds, err := query(ctx, a, func(c *sqlite.Conn) ([]gate.Hold, error) { return siteHolds(c, a.site(), now) })
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(holds, matters)
	if i < 0 {
		return nil, nil
	}
	return &holds[i], nil
}

// recentFailure returns the failure that is still remembered for one download, or nil.
func (a *Archive) recentFailure(ctx context.Context, key string) (*scraper.Error, error) {
	hold, err := query(ctx, a, func(c *sqlite.Conn) (gate.Hold, error) {
		return scanHold(c.Row(selectHolds+"WHERE site = ? AND key = ?", a.site(), key))
	})
	found, err := sqlite.Found(err)
	if err != nil || !found || !hold.InForce(a.now()) {
		return nil, err
	}
	hold.Detail += "; this failed a moment ago, so only a refresh asks again now"
	return errorOf(hold), nil
}

// rememberFailure keeps one download from being tried again for a while. A
// failure that holds the whole site needs no memory of its own.
func (a *Archive) rememberFailure(ctx context.Context, key string, failure *scraper.Error, memory time.Duration) error {
	now := a.now()
	held, err := a.firstHold(ctx, now, func(h gate.Hold) bool { return h.Status == failure.Status })
	if err != nil || held != nil {
		return err
	}
	return a.placeHold(ctx, key, gate.Hold{
		Since:  now,
		Until:  now.Add(memory),
		Kind:   failure.Kind,
		URL:    failure.URL,
		Status: failure.Status,
		Detail: failure.Detail,
	})
}

func (a *Archive) placeHold(ctx context.Context, key string, h gate.Hold) error {
	return a.db.Write(ctx, func(c *sqlite.Conn) error {
		if err := c.Exec("DELETE FROM failures WHERE until BETWEEN 1 AND ?", sqlite.Micros(h.Since)); err != nil {
			return err
		}
		return c.Exec(`REPLACE INTO failures (site, key, since, until, contact, kind, url, status, detail, retry_at)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			a.site(), key, sqlite.Micros(h.Since), sqlite.Micros(h.Until), h.Contact,
			string(h.Kind), h.URL, h.Status, h.Detail, sqlite.Micros(h.RetryAt))
	})
}

// liftHolds ends the holds that a served request has disproved, but for one
// that was placed while it was under way. It also drops any stored under a fast
// clock, which would come into force when the true clock reached them.
func (a *Archive) liftHolds(ctx context.Context, sent time.Time) error {
	now := a.now()
	return a.db.Exec(ctx, `DELETE FROM failures WHERE site = ?1 AND (since > ?2
		OR (`+siteWide+` OR kind = ?3) AND (since <= ?4 OR since > ?5))`,
		a.site(), sqlite.Micros(clock.Horizon(now)), string(scraper.Refused), sqlite.Micros(sent), sqlite.Micros(now))
}
