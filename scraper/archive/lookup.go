package archive

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	// patience is how long a [Quick] call with a stored answer waits for a better one.
	patience = 2500 * time.Millisecond
	// A failure is remembered for less time if the caller went away with nothing.
	rememberWithAnswer    = 5 * time.Minute
	rememberWithoutAnswer = 30 * time.Second
)

// lookup is one call to the archive, which may take several downloads.
type lookup struct {
	archive *Archive
	mode    Mode
	now     time.Time

	hasAnswer   bool  // something stored could be handed over
	neededSite  bool  // it asked for a download, or would have if it were online
	givenUpWith error // the failure after which it asks for nothing more
}

func (a *Archive) newLookup(mode Mode) *lookup {
	if a.Live() == nil {
		mode = Offline
	}
	return &lookup{archive: a, mode: mode, now: a.now()}
}

func (l *lookup) today() puzzle.Date { return puzzle.DateOf(l.now) }

// ask runs a download, as far as the lookup's mode allows.
func (l *lookup) ask(ctx context.Context, d download) error {
	l.neededSite = true
	if l.mode == Offline {
		detail := d.key + " is not stored; ask again when online"
		return &scraper.Error{Kind: scraper.NotFound, Detail: detail, Err: ErrNotStored}
	}
	if l.givenUpWith != nil {
		return l.givenUpWith
	}
	d.memory = rememberWithoutAnswer
	if l.hasAnswer {
		d.memory = rememberWithAnswer
	}

	a := l.archive
	work := func(ctx context.Context) error { return a.downloadIfNeeded(ctx, d) }
	if l.mode == Refresh {
		work = func(ctx context.Context) error { return a.download(ctx, d, a.refreshing) }
	}
	err := a.downloads.share(ctx, fmt.Sprint(l.mode, d.key), work)

	// A caller who could have an answer sits through one timeout at most.
	timedOut := l.hasAnswer && errors.Is(err, context.DeadlineExceeded)
	if timedOut || errors.Is(err, scraper.Refused) {
		l.givenUpWith = err
	}
	return err
}

// allowsStale reports whether a stored answer may stand in for one whose
// download failed with err: the site, the disk or a full queue is at fault.
func allowsStale(err error) bool {
	_, fromSite := errors.AsType[*scraper.Error](err)
	return fromSite || errors.Is(err, miniwatch.Storage) || errors.Is(err, miniwatch.TooSoon)
}

// freshnessOf describes a stored answer. cause is why it could not be refreshed, or nil.
func freshnessOf(fetched time.Time, cause error) miniwatch.Freshness {
	freshness := miniwatch.Freshness{Stale: cause != nil, FetchedAt: fetched}
	if !errors.Is(cause, ErrNotStored) {
		freshness.Error = miniwatch.ProblemOf(cause)
	}
	return freshness
}

// answer is what a lookup found.
type answer[T any] struct {
	value     T
	freshness miniwatch.Freshness
}

// search finds an answer through a lookup.
type search[T any] func(context.Context, *lookup) (answer[T], error)

// look runs a search in a mode.
func look[T any](ctx context.Context, a *Archive, mode Mode, find search[T]) (answer[T], error) {
	if mode != Quick || a.Live() == nil {
		return find(ctx, a.newLookup(mode))
	}
	offline := a.newLookup(Offline)
	stored, err := find(ctx, offline)
	if !offline.neededSite {
		return stored, err
	}
	if err != nil {
		return find(ctx, a.newLookup(Default))
	}
	return improveBriefly(ctx, a, stored, find)
}

// improveBriefly searches in the background, and gives stored if that takes too long.
func improveBriefly[T any](ctx context.Context, a *Archive, stored answer[T], find search[T]) (answer[T], error) {
	var better answer[T]
	done := a.downloads.start(func(ctx context.Context) (err error) {
		better, err = find(ctx, a.newLookup(Default))
		return err
	})
	select {
	case err := <-done:
		return better, err
	case <-ctx.Done():
		return answer[T]{}, ctx.Err()
	case <-time.After(patience):
		stored.freshness.Stale = true
		stored.freshness.Error = &miniwatch.Problem{
			Kind:    scraper.Unreachable,
			Message: fmt.Sprintf("nothing newer came within %s; the download goes on, so ask again shortly", patience),
		}
		return stored, nil
	}
}
