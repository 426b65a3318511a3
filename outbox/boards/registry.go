package boards

import (
	"context"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Registry knows which mini belongs to which day, with no network.
type Registry interface {
	// MiniOn returns "" for a date that it does not know.
	MiniOn(ctx context.Context, date puzzle.Date) (id, title string, err error)
	// DateOf returns the zero Date for an id that it does not know.
	DateOf(ctx context.Context, id string) (puzzle.Date, error)
}

// LiveRegistry is a [Registry] whose listings expire, since Crosshare can give
// a day another id. The archive is one. No result is refused over an expired
// listing, and a flush revalidates one before it sends an id that came from it.
type LiveRegistry interface {
	Registry
	// MayBeOutOfDate reports whether date's listing has expired, or was never read. It uses no network.
	MayBeOutOfDate(ctx context.Context, date puzzle.Date) (bool, error)
	// Revalidate reads date's listing again if it may be out of date.
	Revalidate(ctx context.Context, date puzzle.Date) error
}

// live gives any registry, or none, the methods of a live one.
func live(registry Registry) LiveRegistry {
	switch registry := registry.(type) {
	case nil:
		return fixedRegistry{Registry: emptyRegistry{}}
	case LiveRegistry:
		return registry
	default:
		return fixedRegistry{Registry: registry}
	}
}

// fixedRegistry is sure of each day that it knows.
type fixedRegistry struct{ Registry }

func (r fixedRegistry) MayBeOutOfDate(ctx context.Context, date puzzle.Date) (bool, error) {
	id, _, err := r.MiniOn(ctx, date)
	return id == "", err
}

func (fixedRegistry) Revalidate(context.Context, puzzle.Date) error { return nil }

type emptyRegistry struct{}

func (emptyRegistry) MiniOn(context.Context, puzzle.Date) (id, title string, err error) {
	return "", "", nil
}

func (emptyRegistry) DateOf(context.Context, string) (puzzle.Date, error) { return puzzle.Date{}, nil }
