package app

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Puzzles is the use cases that read and save puzzles.
type Puzzles struct {
	Registry *Registry

	archive *lazy.Store[*archive.Archive]
	client  *scraper.Client
	log     *slog.Logger
}

func newPuzzles(config Config, dir *DataDir, client *scraper.Client) *Puzzles {
	return &Puzzles{
		Registry: &Registry{archive: dir.archive, client: client},
		archive:  dir.archive,
		client:   client,
		log:      config.Logger,
	}
}

// Drift receives a value after a download met something that the canary should look at.
func (p *Puzzles) Drift(ctx context.Context) (<-chan struct{}, error) {
	store, err := p.archive.Get(ctx)
	if err != nil {
		return nil, err
	}
	return store.Drift(), nil
}

// Gaps returns the days that are known to have had no mini. It makes no request.
func (p *Puzzles) Gaps(ctx context.Context) (archive.Gaps, error) {
	store, err := p.archive.Get(ctx)
	if err != nil {
		return archive.Gaps{}, err
	}
	return store.Gaps(ctx)
}

// Puzzle returns the puzzle that a typed WHEN names.
func (p *Puzzles) Puzzle(
	ctx context.Context, when string, mode archive.Mode,
) (*puzzle.Puzzle, miniwatch.Freshness, error) {
	store, ref, err := p.locate(ctx, when)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	return store.Puzzle(ctx, ref, mode)
}

// PuzzleJSON is [Puzzles.Puzzle] as JSON.
func (p *Puzzles) PuzzleJSON(ctx context.Context, when string, mode archive.Mode) ([]byte, miniwatch.Freshness, error) {
	store, ref, err := p.locate(ctx, when)
	if err != nil {
		return nil, miniwatch.Freshness{}, err
	}
	return store.PuzzleJSON(ctx, ref, mode)
}

func (p *Puzzles) locate(ctx context.Context, when string) (*archive.Archive, scraper.Ref, error) {
	ref, err := p.client.ParseRef(when)
	if err != nil {
		return nil, scraper.Ref{}, err
	}
	store, err := p.archive.Get(ctx)
	return store, ref, err
}

// IsFile reports whether a typed argument means a file rather than a WHEN.
func (p *Puzzles) IsFile(arg string) bool {
	if _, err := p.client.ParseRef(arg); err == nil {
		return false
	}
	if info, err := os.Stat(arg); err == nil && !info.IsDir() {
		return true
	}
	isLink := strings.Contains(arg, "://")
	return formatOf(arg) != "" && !isLink
}

// ReadFile reads a puzzle file, which may be a pipe.
func (p *Puzzles) ReadFile(ctx context.Context, path string) (*puzzle.Puzzle, error) {
	return disk.Await(ctx, func() (*puzzle.Puzzle, error) { return puzzle.ReadFile(path) })
}

// formatOf returns the format that a file's extension names, or "".
func formatOf(path string) puzzle.Format {
	format, _ := puzzle.ParseFormat(filepath.Ext(path))
	return format
}

// Listing returns a typed month, or this one for "".
func (p *Puzzles) Listing(ctx context.Context, typed string, mode archive.Mode) (archive.Listing, error) {
	month, err := p.ParseMonth(typed)
	if err != nil {
		return archive.Listing{}, err
	}
	store, err := p.archive.Get(ctx)
	if err != nil {
		return archive.Listing{}, err
	}
	return store.Listing(ctx, month, mode)
}

// ParseMonth reads a typed month, or gives this one for "".
func (p *Puzzles) ParseMonth(typed string) (scraper.Month, error) {
	if typed == "" {
		return scraper.MonthOf(p.client.Today()), nil
	}
	return scraper.ParseMonth(typed)
}

// Months is what is stored of each month.
type Months struct {
	Months []archive.MonthCount `json:"months"`
}

// Months counts what is stored. It makes no request.
func (p *Puzzles) Months(ctx context.Context) (Months, error) {
	store, err := p.archive.Get(ctx)
	if err != nil {
		return Months{}, err
	}
	months, err := store.Months(ctx)
	return Months{Months: months}, err
}
