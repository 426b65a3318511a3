package app

import (
	"context"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Registry is the use cases that give each day's canonical id. None makes a request.
type Registry struct {
	archive *lazy.Store[*archive.Archive]
	client  *scraper.Client // only to read typed dates
}

// RegistryEntries is the days that have a mini, oldest first.
type RegistryEntries struct {
	Entries []archive.RegistryEntry `json:"entries"`
}

// List returns the registry from a typed month on, or all of it for "".
func (r *Registry) List(ctx context.Context, since string) (RegistryEntries, error) {
	days, err := r.daysSince(ctx, since)
	if err != nil {
		return RegistryEntries{}, err
	}
	return RegistryEntries{Entries: slices.DeleteFunc(days, hasNoMini)}, nil
}

func hasNoMini(day archive.RegistryEntry) bool { return day.ID == "" }

// daysSince includes the days that have lost their mini.
func (r *Registry) daysSince(ctx context.Context, since string) ([]archive.RegistryEntry, error) {
	var first puzzle.Date
	if since != "" {
		month, err := scraper.ParseMonth(since)
		if err != nil {
			return nil, err
		}
		first = month.Day(1)
	}
	store, err := r.archive.Get(ctx)
	if err != nil {
		return nil, err
	}
	return store.Registry(ctx, first, puzzle.Date{})
}

// Find returns the entry for a typed date or id. A withdrawn id gives the day
// that had it, whose entry has it among its former ids.
func (r *Registry) Find(ctx context.Context, typed string) (archive.RegistryEntry, error) {
	ref, err := r.client.ParseRef(typed)
	if err != nil || ref == (scraper.Ref{}) {
		return archive.RegistryEntry{}, fail.Usage("%.60q is not a puzzle id or a date such as 2026-11-20", typed)
	}
	store, err := r.archive.Get(ctx)
	if err != nil {
		return archive.RegistryEntry{}, err
	}
	date, err := dayNamed(ctx, store, ref)
	if err != nil {
		return archive.RegistryEntry{}, err
	}
	unknown := fail.New(miniwatch.NotFound, "the registry has no mini for %.70q; list its month to add it", typed)
	if date.IsZero() {
		return archive.RegistryEntry{}, unknown
	}
	days, err := store.Registry(ctx, date, date)
	if err != nil {
		return archive.RegistryEntry{}, err
	}
	if len(days) == 0 || hasNoMini(days[0]) {
		return archive.RegistryEntry{}, unknown
	}
	return days[0], nil
}

// dayNamed returns the zero Date for an id that no day has or had.
func dayNamed(ctx context.Context, store *archive.Archive, ref scraper.Ref) (puzzle.Date, error) {
	if ref.ID == "" {
		return ref.Date, nil
	}
	date, err := store.DateOf(ctx, ref.ID)
	if err != nil || !date.IsZero() {
		return date, err
	}
	return store.FormerDateOf(ctx, ref.ID)
}
