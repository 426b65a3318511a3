// Package archive keeps Crosshare's listings and puzzles in SQLite, and reads
// the site only for what it lacks.
//
// Its policy is stale but honest. When the site fails, a caller gets what is
// stored, with a [miniwatch.Freshness] that says how old it is and what went
// wrong; with nothing stored, the caller gets the error. A failed refresh
// replaces nothing, and nothing is evicted. Any number of goroutines and
// processes may share one archive, and they share one pace of requests.
//
//	store, err := archive.Open(ctx, dir, client)
//	...
//	mini, freshness, err := store.Puzzle(ctx, scraper.Ref{}, archive.Default)
//
// The stored listings are also a registry of each day's id, which follows
// Crosshare's corrections: see [Archive.Registry] and [Archive.Changes].
package archive

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/gate"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Errors of the archive itself, for [errors.Is].
var (
	// ErrNotStored is the [scraper.NotFound] of an [Offline] call.
	ErrNotStored = errors.New("not stored")
	// ErrOtherSite keeps one site's puzzles from mixing with another's.
	ErrOtherSite = fail.New(miniwatch.OtherSite, "this data directory belongs to another Crosshare address")
)

// Mode says when a call may ask the site.
type Mode int

// The modes.
const (
	// Default asks only for what is missing or past its cache time. It waits for
	// a slow site, up to [scraper.Timeout] a request.
	Default Mode = iota
	// Offline never asks.
	Offline
	// Refresh asks even after a recent failure or a 403, but obeys Retry-After.
	Refresh
	// Quick is Default for a server. If something is stored, it waits only 2.5
	// seconds for a better answer, and the download goes on for the next caller.
	// It keeps puzzles in memory, and sees another process's write within 10 ms.
	Quick
)

// Archive is the store in one directory.
type Archive struct {
	db *sqlite.DB

	// The clients differ only in their gates. They are nil in an archive that is offline.
	ordinary   *scraper.Client
	refreshing *scraper.Client
	canary     *scraper.Client

	downloads *downloads
	drift     chan struct{}
	cache     cache
}

// Open opens dir/archive.db, creating it if there is none. It fails with
// [ErrOtherSite] if another address than client's filled it.
//
// With a nil client every call is [Offline], whichever address filled it.
func Open(ctx context.Context, dir string, client *scraper.Client) (*Archive, error) {
	db, err := sqlite.Open(ctx, filepath.Join(dir, "archive.db"), migrations)
	if err != nil {
		return nil, err
	}
	a := &Archive{db: db, downloads: newDownloads(), drift: make(chan struct{}, 1)}
	if client.BaseURL() == "" {
		return a, nil
	}
	err = a.read(ctx, func(c *sqlite.Conn) error { return a.checkSite(c, client.BaseURL()) })
	if err != nil {
		_ = a.Close()
		return nil, err
	}
	a.ordinary = client.WithTransport(gate.Install(storedGate{archive: a}))
	a.refreshing = client.WithTransport(gate.Install(refreshGate{storedGate{archive: a}}))
	a.canary = client.WithTransport(gate.Install(canaryGate{refreshGate{storedGate{archive: a}}}))
	return a, nil
}

// Close abandons requests in progress and closes the file.
func (a *Archive) Close() error {
	if a.store() == nil {
		return nil
	}
	a.downloads.stop()
	defer a.cache.expire()
	return a.db.Close()
}

// Live returns a client for the canary. It bypasses the archive and a stored
// 403, which its success lifts, and obeys a stored Retry-After. It keeps the
// pace, but does not queue behind other callers.
func (a *Archive) Live() *scraper.Client {
	if a == nil {
		return nil
	}
	return a.canary
}

// Drift receives a value when the canary should take a look: after a download
// met markup or a file that it did not understand, needed a fallback route, or
// was stopped by a 403.
func (a *Archive) Drift() <-chan struct{} {
	if a == nil {
		return nil
	}
	return a.drift
}

func (a *Archive) noteDrift() {
	select {
	case a.drift <- struct{}{}:
	default:
	}
}

// store is nil for a nil or zero Archive, and then answers each call with an error.
func (a *Archive) store() *sqlite.DB {
	if a == nil {
		return nil
	}
	return a.db
}

func (a *Archive) read(ctx context.Context, fn func(*sqlite.Conn) error) error {
	return a.store().Read(ctx, fn)
}

// write changes listings or puzzles, and tells the cache of every process.
func (a *Archive) write(ctx context.Context, fn func(*sqlite.Conn) error) error {
	err := a.store().Write(ctx, func(c *sqlite.Conn) error {
		if err := c.Exec("UPDATE revision SET number = number + 1"); err != nil {
			return err
		}
		return fn(c)
	})
	if err != nil {
		return err
	}
	a.cache.expire()
	return nil
}

// query lends fn a connection, and returns its result.
func query[T any](ctx context.Context, a *Archive, fn func(*sqlite.Conn) (T, error)) (result T, err error) {
	err = a.read(ctx, func(c *sqlite.Conn) error {
		result, err = fn(c)
		return err
	})
	return result, err
}

// now is the client's clock, or the system's if there is no client.
func (a *Archive) now() time.Time { return a.Live().Now() }

// site is the client's address, or "" if there is no client.
func (a *Archive) site() string { return a.Live().BaseURL() }

// filledFrom returns the address that filled the archive, or "".
func filledFrom(c *sqlite.Conn) (url string, err error) {
	_, err = sqlite.Found(c.Row("SELECT url FROM site").Scan(&url))
	return url, err
}

func (a *Archive) checkSite(c *sqlite.Conn, url string) error {
	owner, err := filledFrom(c)
	if err != nil {
		return err
	}
	if owner != "" && owner != url {
		return fmt.Errorf("%w: %s was filled from %s, not %s; use that address, or another directory",
			ErrOtherSite, a.db.Path(), owner, url)
	}
	return nil
}

// claimSite must come before any write of a site's data.
func (a *Archive) claimSite(c *sqlite.Conn, url string) error {
	if err := c.Exec("INSERT OR IGNORE INTO site (only, url) VALUES (1, ?)", url); err != nil {
		return err
	}
	return a.checkSite(c, url)
}
