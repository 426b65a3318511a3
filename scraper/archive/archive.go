// Package archive keeps Crosshare's listings and puzzles in SQLite, and reads
// the site only for what it lacks.
//
// Its policy is stale but honest. When the site fails, a caller gets what is
// stored, with a [miniwatch.Freshness] that says how old it is and what went wrong; with
// nothing stored, the caller gets the error. A failed refresh replaces
// nothing, and nothing is evicted. Any number of goroutines and processes may
// share one archive.
//
//	store, err := archive.Open(ctx, dir, client)
//	...
//	mini, freshness, err := store.Puzzle(ctx, scraper.Ref{}, archive.Default)
package archive

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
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
	// Default asks only for what is missing or past its cache time.
	Default Mode = iota
	// Offline never asks.
	Offline
	// Refresh asks even after a recent failure or a 403, but obeys Retry-After.
	Refresh
)

// Archive is the store in one directory.
type Archive struct {
	db *sqlite.DB
	// polite stays away after a 403; live asks again.
	polite, live *scraper.Client

	shared  singleflight.Group
	flights sync.WaitGroup
	closing context.Context // bounds requests that outlive their caller
	cancel  context.CancelFunc
	drift   chan struct{}
}

// Open opens dir/archive.db, creating it if there is none. It fails with
// [ErrOtherSite] if another address than client's filled it.
//
// With a nil client only the registry, [Archive.Summary], [Archive.Gaps],
// [Archive.Export] and [Archive.Import] may be called.
func Open(ctx context.Context, dir string, client *scraper.Client) (*Archive, error) {
	db, err := sqlite.Open(ctx, filepath.Join(dir, "archive.db"), migrations)
	if err != nil {
		return nil, err
	}
	a := &Archive{db: db, drift: make(chan struct{}, 1)}
	if client != nil {
		if err := db.Read(ctx, func(c *sqlite.Conn) error { return a.checkSite(c, client.BaseURL()) }); err != nil {
			_ = db.Close()
			return nil, err
		}
		a.polite = client.WithGate(gate{a, []string{keyRefused, keyWait}})
		a.live = client.WithGate(gate{a, []string{keyWait}})
	}
	a.closing, a.cancel = context.WithCancel(context.Background())
	return a, nil
}

// Close abandons requests in progress and closes the file.
func (a *Archive) Close() error {
	a.cancel()
	a.flights.Wait()
	return a.db.Close()
}

// Live returns a client for the canary. It bypasses the archive and a stored
// 403, which its success lifts, and obeys a stored Retry-After.
func (a *Archive) Live() *scraper.Client { return a.live }

// Drift receives a value after a request met markup or a file that it did not
// understand, or needed a fallback route.
func (a *Archive) Drift() <-chan struct{} { return a.drift }

func (a *Archive) noteDrift() {
	select {
	case a.drift <- struct{}{}:
	default:
	}
}

func siteOf(c *sqlite.Conn) (url string, err error) {
	_, err = sqlite.Found(c.Row("SELECT url FROM site").Scan(&url))
	return url, err
}

func (a *Archive) checkSite(c *sqlite.Conn, url string) error {
	filledFrom, err := siteOf(c)
	if err == nil && filledFrom != "" && filledFrom != url {
		return fmt.Errorf("%w: %s was filled from %s, not %s; use that address, or another directory", ErrOtherSite, a.db.Path(), filledFrom, url)
	}
	return err
}

// claimSite must come before any write of a site's data.
func (a *Archive) claimSite(c *sqlite.Conn, url string) error {
	if err := c.Exec("INSERT OR IGNORE INTO site (only, url) VALUES (1, ?)", url); err != nil {
		return err
	}
	return a.checkSite(c, url)
}
