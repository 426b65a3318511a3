package archive

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
)

// downloads runs work that several callers may share, and that outlives any one of them.
type downloads struct {
	shared singleflight.Group
	ctx    context.Context
	cancel context.CancelFunc

	mu      sync.Mutex // keeps start from racing with stop
	running sync.WaitGroup
}

func newDownloads() *downloads {
	ctx, cancel := context.WithCancel(context.Background())
	return &downloads{ctx: ctx, cancel: cancel}
}

// start runs work in the background, and returns a channel for its error.
func (d *downloads) start(work func(context.Context) error) <-chan error {
	d.mu.Lock()
	defer d.mu.Unlock()
	done := make(chan error, 1)
	if err := d.ctx.Err(); err != nil {
		done <- err
		return done
	}
	d.running.Go(func() {
		defer func() {
			if cause := recover(); cause != nil { // no caller's goroutine is here to catch it
				done <- fmt.Errorf("a download panicked: %v", cause)
			}
		}()
		done <- work(d.ctx)
	})
	return done
}

// share runs work once for all who ask for name meanwhile, and waits for it.
func (d *downloads) share(ctx context.Context, name string, work func(context.Context) error) error {
	done := d.start(func(ctx context.Context) error {
		_, err, _ := d.shared.Do(name, func() (any, error) { return nil, work(ctx) })
		return err
	})
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *downloads) stop() {
	d.mu.Lock()
	d.cancel()
	d.mu.Unlock()
	d.running.Wait()
}

// download is the fetching and storing of one listing or puzzle.
type download struct {
	// key names it, as in "the listing of 2026-11".
	key string
	// isNeeded reports false if another caller has stored it meanwhile.
	isNeeded func(context.Context) (bool, error)
	fetch    func(context.Context, *scraper.Client) error
	// memory is how long a failure is remembered.
	memory time.Duration
}

// downloadIfNeeded makes no request for what another process has just stored, or failed to get.
func (a *Archive) downloadIfNeeded(ctx context.Context, d download) error {
	unlock := a.lockDownload(ctx, d.key)
	defer unlock()

	needed, err := d.isNeeded(ctx)
	if err != nil || !needed {
		return err
	}
	recent, err := a.recentFailure(ctx, d.key)
	if err != nil {
		return err
	}
	if recent != nil {
		return recent
	}
	return a.download(ctx, d, a.ordinary)
}

// download remembers a failure only if it is the site's.
func (a *Archive) download(ctx context.Context, d download, client *scraper.Client) error {
	fetchErr := d.fetch(ctx, client)
	failure, fromSite := errors.AsType[*scraper.Error](fetchErr)
	if !fromSite {
		return fetchErr
	}
	if failure.Kind == scraper.Markup || failure.Kind == scraper.Corrupt {
		a.noteDrift()
	}
	if err := a.rememberFailure(ctx, d.key, failure, d.memory); err != nil {
		return err
	}
	return fetchErr
}

// lockDownload waits for another process that is fetching key. If it cannot,
// the cost is one more request.
func (a *Archive) lockDownload(ctx context.Context, key string) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, 2*scraper.Timeout)
	defer cancel()
	path := fmt.Sprintf("%s.%08x.lock", a.db.Path(), crc32.ChecksumIEEE([]byte(key)))
	release, err := disk.Lock(ctx, path)
	if err != nil {
		return func() {}
	}
	return func() {
		release()
		_ = os.Remove(path)
	}
}

// save writes what was fetched under key, and forgets that key's failure.
func (a *Archive) save(ctx context.Context, key string, write func(*sqlite.Conn) error) error {
	return a.write(ctx, func(c *sqlite.Conn) error {
		if err := a.claimSite(c, a.site()); err != nil {
			return err
		}
		if err := c.Exec("DELETE FROM failures WHERE site = ? AND key = ?", a.site(), key); err != nil {
			return err
		}
		return write(c)
	})
}
