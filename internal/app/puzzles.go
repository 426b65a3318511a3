package app

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Puzzle returns the puzzle that a typed WHEN names.
func (a *App) Puzzle(ctx context.Context, when string, mode archive.Mode) (*puzzle.Puzzle, miniwatch.Freshness, error) {
	store, ref, err := a.locate(ctx, when)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	return store.Puzzle(ctx, ref, mode)
}

// PuzzleJSON is [App.Puzzle] as JSON.
func (a *App) PuzzleJSON(ctx context.Context, when string, mode archive.Mode) ([]byte, miniwatch.Freshness, error) {
	store, ref, err := a.locate(ctx, when)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	return store.PuzzleJSON(ctx, ref, mode)
}

func (a *App) locate(ctx context.Context, when string) (*archive.Archive, scraper.Ref, error) {
	ref, err := a.client.ParseRef(when)
	if err != nil {
		return nil, ref, fail.Mark(miniwatch.Usage, err)
	}
	store, err := a.Archive(ctx)
	return store, ref, err
}

// IsFile reports whether a typed argument means a file rather than a WHEN.
func (a *App) IsFile(arg string) bool {
	if _, err := a.client.ParseRef(arg); err == nil {
		return false
	}
	info, err := os.Stat(arg)
	return err == nil && !info.IsDir() || formatOf(arg) != "" && !strings.Contains(arg, "://")
}

// formatOf returns the format that a file's extension names, or "".
func formatOf(path string) puzzle.Format {
	format, _ := puzzle.ParseFormat(filepath.Ext(path))
	return format
}

// Listing returns a typed month, or this one for "".
func (a *App) Listing(ctx context.Context, typed string, mode archive.Mode) (archive.Listing, error) {
	month, err := a.ParseMonth(typed)
	if err != nil {
		return archive.Listing{}, err
	}
	store, err := a.Archive(ctx)
	if err != nil {
		return archive.Listing{}, err
	}
	return store.Listing(ctx, month, mode)
}

// ParseMonth reads a typed month, or gives this one for "".
func (a *App) ParseMonth(typed string) (scraper.Month, error) {
	if typed == "" {
		return scraper.MonthOf(a.client.Today()), nil
	}
	month, err := scraper.ParseMonth(typed)
	return month, fail.Mark(miniwatch.Usage, err)
}

// Months is what is stored of each month.
type Months struct {
	Months []archive.MonthCount `json:"months"`
}

// Months makes no request.
func (a *App) Months(ctx context.Context) (Months, error) {
	store, err := a.Archive(ctx)
	if err != nil {
		return Months{}, err
	}
	months, err := store.Months(ctx)
	return Months{months}, err
}
