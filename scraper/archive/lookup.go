package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
)

const (
	// patience is how long a call with a stored answer waits for a better one.
	patience = 2500 * time.Millisecond
	// A failure is remembered for less time if the caller went away with nothing.
	rememberWithAnswer    = 5 * time.Minute
	rememberWithoutAnswer = 30 * time.Second
)

// lookup is one call to the archive, which may take several requests.
type lookup struct {
	*Archive
	mode      Mode
	now       time.Time
	hasAnswer bool      // something stored could be handed over
	giveUp    time.Time // when to hand it over, on the real clock
}

func (a *Archive) lookup(mode Mode) *lookup {
	return &lookup{Archive: a, mode: mode, now: a.live.Now(), giveUp: time.Now().Add(patience)}
}

// request fetches one thing and stores it.
type request func(context.Context, *scraper.Client) error

// ask runs fetch once for all who want key, unless it has failed lately.
func (l *lookup) ask(ctx context.Context, key string, fetch request) error {
	if l.mode == Offline {
		return &scraper.Error{Kind: scraper.NotFound, Err: ErrNotStored, Detail: key + " is not stored; ask again when online"}
	}
	memory := rememberWithoutAnswer
	var impatient <-chan time.Time
	if l.hasAnswer {
		memory, impatient = rememberWithAnswer, time.After(time.Until(l.giveUp))
	}
	done, mode := make(chan error, 1), l.mode
	l.flights.Go(func() {
		_, err, _ := l.shared.Do(fmt.Sprint(mode, key), func() (any, error) { return nil, l.fly(key, mode, memory, fetch) })
		done <- err
	})
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-impatient:
		// The request goes on, and clears this if it succeeds after all.
		slow := &scraper.Error{Kind: scraper.Unreachable, Detail: fmt.Sprintf("Crosshare did not send %s within %s", key, patience)}
		if order, _ := l.failure(ctx, keyWait); order != nil {
			return order
		}
		return cmp.Or(l.remember(ctx, key, slow, l.live.Now().Add(memory)), error(slow))
	}
}

func (a *Archive) fly(key string, mode Mode, memory time.Duration, fetch request) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // no caller's goroutine is here to catch it
			err = fmt.Errorf("fetching %s panicked: %v", key, cause)
		}
	}()
	ctx, client := a.closing, a.live
	if mode != Refresh {
		client = a.polite
		defer a.awaitTurn(ctx, key)()
		if recent, err := a.failure(ctx, key); err != nil {
			return err
		} else if recent != nil {
			recent.Detail += "; this failed a moment ago, so only a refresh asks again now"
			return recent
		}
	}
	err = fetch(ctx, client)
	failure, ok := errors.AsType[*scraper.Error](err)
	if !ok {
		return err
	}
	if failure.Kind == scraper.Markup || failure.Kind == scraper.Corrupt {
		a.noteDrift()
	}
	return cmp.Or(a.remember(ctx, key, failure, cmp.Or(failure.RetryAt, client.Now().Add(memory))), err)
}

// awaitTurn waits for another process that is fetching key, whose result or
// failure is then found in the store. If it cannot, the cost is one more request.
func (a *Archive) awaitTurn(ctx context.Context, key string) (done func()) {
	ctx, cancel := context.WithTimeout(ctx, 2*scraper.Timeout)
	defer cancel()
	path := fmt.Sprintf("%s.%08x.lock", a.db.Path(), crc32.ChecksumIEEE([]byte(key)))
	unlock, err := disk.Lock(ctx, path)
	if err != nil {
		return func() {}
	}
	return func() {
		unlock()
		_ = os.Remove(path)
	}
}

// store writes what was fetched under key, and forgets that key's failure.
func (a *Archive) store(ctx context.Context, key string, write func(*sqlite.Conn) error) error {
	return a.db.Write(ctx, func(c *sqlite.Conn) error {
		if err := a.claimSite(c, a.live.BaseURL()); err != nil {
			return err
		}
		if err := c.Exec("DELETE FROM failures WHERE site = ? AND key = ?", a.live.BaseURL(), key); err != nil {
			return err
		}
		return write(c)
	})
}

// despite returns the freshness of a stored answer whose refresh failed with err.
// It returns err itself if that is not the site's or the disk's doing.
func despite(err error, fetched time.Time) (miniwatch.Freshness, error) {
	stale := miniwatch.Freshness{Stale: true, FetchedAt: fetched}
	_, fromSite := errors.AsType[*scraper.Error](err)
	switch {
	case errors.Is(err, ErrNotStored):
	case fromSite, errors.Is(err, miniwatch.Storage):
		stale.Error = miniwatch.ProblemOf(err)
	default:
		return miniwatch.Freshness{}, err
	}
	return stale, nil
}
