package archive

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
)

// Keys of the failures that bind every request. Others are a month's or a puzzle's.
const (
	keyRefused = "site refused"
	keyWait    = "site wait"
)

// failure returns the first failure that is still remembered under one of keys.
func (a *Archive) failure(ctx context.Context, keys ...string) (failure *scraper.Error, err error) {
	err = a.db.Read(ctx, func(c *sqlite.Conn) (err error) {
		failure, err = readFailure(c, a.live.BaseURL(), a.live.Now(), keys...)
		return err
	})
	return failure, err
}

func readFailure(c *sqlite.Conn, site string, now time.Time, keys ...string) (*scraper.Error, error) {
	for _, key := range keys {
		var (
			e            scraper.Error
			since, until time.Time
		)
		found, err := sqlite.Found(c.Row("SELECT since, until, kind, url, status, detail, retry_at FROM failures WHERE site = ? AND key = ?", site, key).
			Scan(sqlite.Time(&since), sqlite.Time(&until), &e.Kind, &e.URL, &e.Status, &e.Detail, sqlite.Time(&e.RetryAt)))
		if err != nil {
			return nil, err
		}
		if found && (until.IsZero() || clock.Within(now, since, until)) {
			return &e, nil
		}
	}
	return nil, nil
}

func (a *Archive) remember(ctx context.Context, key string, e *scraper.Error, until time.Time) error {
	now := sqlite.Micros(a.live.Now())
	return a.db.Write(ctx, func(c *sqlite.Conn) error {
		if err := c.Exec("DELETE FROM failures WHERE until BETWEEN 1 AND ?", now); err != nil {
			return err
		}
		return c.Exec("REPLACE INTO failures (site, key, since, until, kind, url, status, detail, retry_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
			a.live.BaseURL(), key, now, sqlite.Micros(until), string(e.Kind), e.URL, e.Status, e.Detail, sqlite.Micros(e.RetryAt))
	})
}

// gate is a [scraper.Gate] that obeys the failures stored under keys.
type gate struct {
	archive *Archive
	keys    []string
}

func (g gate) Check(ctx context.Context) (*scraper.Error, error) {
	order, err := g.archive.failure(ctx, g.keys...)
	if order != nil && order.Kind == scraper.Refused {
		order.Detail += "; nothing asks again until a canary or a refresh succeeds"
	}
	return order, err
}

func (g gate) Close(ctx context.Context, order *scraper.Error) error {
	if order.Kind == scraper.Refused {
		return g.archive.remember(ctx, keyRefused, order, time.Time{})
	}
	return g.archive.remember(ctx, keyWait, order, order.RetryAt)
}

// Open keeps an order given while the request was under way.
func (g gate) Open(ctx context.Context, sent time.Time) error {
	live := g.archive.live
	return g.archive.db.Exec(ctx, "DELETE FROM failures WHERE site = ? AND (key = ? OR kind = ?) AND (since <= ? OR since > ?)",
		live.BaseURL(), keyWait, string(scraper.Refused), sqlite.Micros(sent), sqlite.Micros(live.Now()))
}
