package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/internal/base/state"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// claimWait outlasts a status call, which holds the daemon's lock for a moment to see whether it is free.
const claimWait = 500 * time.Millisecond

// DataDir is the data directory and its stores. Each is opened when it is first
// needed, so damage to one does not stop the use of another.
type DataDir struct {
	root string
	now  func() time.Time

	archive *lazy.Store[*archive.Archive]
	outbox  *lazy.Store[*outbox.Store]
	history *lazy.Store[*canary.History]
	state   *lazy.Store[*state.Store]
}

func newDataDir(config Config, client *scraper.Client) *DataDir {
	if config.AnySite {
		client = nil
	}
	d := &DataDir{root: config.DataDir, now: config.Now}
	d.archive = lazy.New(func(ctx context.Context) (*archive.Archive, error) {
		return archive.Open(ctx, d.root, client)
	})
	d.history = lazy.New(func(ctx context.Context) (*canary.History, error) {
		return canary.OpenHistory(ctx, d.root)
	})
	d.state = lazy.New(func(ctx context.Context) (*state.Store, error) {
		return state.Open(ctx, d.root)
	})
	d.outbox = lazy.New(d.openOutbox)
	return d
}

func (d *DataDir) openOutbox(ctx context.Context) (*outbox.Store, error) {
	store, err := outbox.Open(ctx, d.Path("outbox.db"), d.now)
	if err != nil {
		return nil, err
	}
	for _, queue := range alertQueues {
		watch.DeclareQueue(store, queue)
	}
	return store, nil
}

// Path returns the path of a file in the directory.
func (d *DataDir) Path(name string) string { return filepath.Join(d.root, name) }

func (d *DataDir) close() error {
	return errors.Join(d.archive.Close(), d.outbox.Close(), d.history.Close(), d.state.Close())
}

// check returns an error for each store that fails.
func (d *DataDir) check(ctx context.Context) []error {
	checks := []func(context.Context) error{d.checkArchive, d.checkOutbox, d.checkHistory, d.checkState}
	errs := make([]error, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { errs[i] = check(ctx) })
	}
	running.Wait()
	return slices.DeleteFunc(errs, func(err error) bool { return err == nil })
}

func (d *DataDir) checkArchive(ctx context.Context) error {
	_, err := d.summarizeArchive(ctx)
	return err
}

func (d *DataDir) summarizeArchive(ctx context.Context) (archive.Summary, error) {
	store, err := d.archive.Get(ctx)
	if err != nil {
		return archive.Summary{}, err
	}
	return store.Summary(ctx, d.now())
}

func (d *DataDir) checkOutbox(ctx context.Context) error {
	store, err := d.outbox.Get(ctx)
	if err != nil {
		return err
	}
	_, err = outbox.NewQueue[boards.Result](store, boards.QueueName).Stats(ctx)
	return err
}

func (d *DataDir) checkHistory(ctx context.Context) error {
	history, err := d.history.Get(ctx)
	if err != nil {
		return err
	}
	_, err = history.Recent(ctx, 1)
	return err
}

func (d *DataDir) checkState(ctx context.Context) error {
	store, err := d.state.Get(ctx)
	if err != nil {
		return err
	}
	return store.Ping(ctx)
}

// Claim makes this process the directory's only daemon.
func (d *DataDir) Claim(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(d.root, 0o700); err != nil {
		return nil, d.unwritable(err)
	}
	waiting, cancel := context.WithTimeout(ctx, claimWait)
	defer cancel()
	release, err = disk.Lock(waiting, d.Path("daemon.lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf(
			"another miniwatch daemon is already running on %s; stop it, or choose another --data-dir", d.root)
	}
	if err != nil {
		return nil, d.unwritable(err)
	}
	return release, nil
}

func (d *DataDir) unwritable(err error) error {
	return &miniwatch.StorageError{Path: d.root, Cause: miniwatch.Unwritable, Err: err}
}

// Claimed reports whether a daemon is running on the directory.
func (d *DataDir) Claimed() bool { return disk.Locked(d.Path("daemon.lock")) }
