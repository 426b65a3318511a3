package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// giveUpAfter is how many unreachable days in a row make it an outage, not a bad day.
const giveUpAfter = 3

// GetRequest says what to save, and where.
type GetRequest struct {
	// When is a WHEN or a month.
	When string
	// Output is a file or a folder. If Stream is set, the puzzle goes there instead.
	Output string
	Stream func(data []byte, format puzzle.Format) error
	// Format defaults to Output's extension, and then to the best for each puzzle.
	Format puzzle.Format
	Mode   archive.Mode
	Force  bool
	// Progress is called after each day of a month.
	Progress func(done, total int)
}

// Saved is what [Puzzles.Get] did.
type Saved struct {
	Files     []File              `json:"files"`
	Skipped   []Skip              `json:"skipped"`
	Freshness miniwatch.Freshness `json:"freshness"`
}

// File is a saved puzzle.
type File struct {
	ID     string        `json:"id"`
	Date   puzzle.Date   `json:"date,omitzero"`
	Path   string        `json:"path"`
	Format puzzle.Format `json:"format"`
	Lossy  bool          `json:"lossy,omitempty"`
}

// Skip is a day of a month that was not saved.
type Skip struct {
	ID   string      `json:"id"`
	Date puzzle.Date `json:"date"`
	*miniwatch.Problem
}

// Get saves one puzzle or one month. If days of a month failed, it returns the
// rest with an error of [miniwatch.Incomplete].
func (u *Puzzles) Get(ctx context.Context, req GetRequest) (Saved, error) {
	named := formatOf(req.Output)
	if req.Format != "" && named != "" && req.Format != named {
		return Saved{}, fail.Usage("the name %s and the format %s disagree; change one", req.Output, req.Format)
	}
	if month, err := scraper.ParseMonth(req.When); err == nil {
		if req.Stream != nil || named != "" {
			return Saved{}, fail.Usage("a month is many files; give a folder to save them in")
		}
		return u.getMonth(ctx, req, month)
	}
	p, freshness, err := u.Puzzle(ctx, req.When, req.Mode)
	if err != nil {
		return Saved{}, err
	}
	req.Format = cmp.Or(req.Format, named)
	file, err := req.save(p, isFolder(req.Output))
	return Saved{Files: []File{file}, Skipped: []Skip{}, Freshness: freshness}, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return path == "" || os.IsPathSeparator(path[len(path)-1]) || err == nil && info.IsDir()
}

func (u *Puzzles) getMonth(ctx context.Context, req GetRequest, month scraper.Month) (Saved, error) {
	store, err := u.archive.Get(ctx)
	if err != nil {
		return Saved{}, err
	}
	listing, err := store.Listing(ctx, month, req.Mode)
	if err != nil {
		return Saved{}, err
	}
	entries := slices.DeleteFunc(listing.Entries, func(e archive.Entry) bool { return e.Date.After(u.client.Today()) })
	if len(entries) == 0 {
		return Saved{}, fail.New(scraper.NotFound, "Crosshare has published no minis in %s", month)
	}
	saved := Saved{Files: []File{}, Skipped: []Skip{}, Freshness: listing.Freshness}
	site, failed := siteHealth{}, 0
	if problem := listing.Freshness.Error; problem != nil && problem.Kind == scraper.Refused {
		site.down = problem
	}
	for i, entry := range entries {
		p, freshness, err := site.fetch(ctx, store, entry.Date, req.Mode)
		var file File
		if err == nil {
			file, err = req.save(p, true)
		}
		switch {
		case ctx.Err() != nil:
			return Saved{}, ctx.Err()
		case err != nil:
			saved.Skipped = append(saved.Skipped, Skip{entry.ID, entry.Date, miniwatch.ProblemOf(err)})
			if !errors.Is(err, scraper.Withheld) && !errors.Is(err, archive.ErrNotStored) {
				failed++
			}
		default:
			if saved.Files = append(saved.Files, file); freshness.Stale && !saved.Freshness.Stale {
				saved.Freshness = freshness
			}
		}
		if req.Progress != nil {
			req.Progress(i+1, len(entries))
		}
	}
	if failed > 0 || len(saved.Files) == 0 {
		return saved, fail.New(miniwatch.Incomplete, "%d of %s could not be saved", len(saved.Skipped), text.Count(len(entries), "mini"))
	}
	return saved, nil
}

// siteHealth stops a run of days from asking a site that is down or has refused us.
type siteHealth struct {
	unreachable int
	down        *miniwatch.Problem
}

func (s *siteHealth) fetch(ctx context.Context, store *archive.Archive, date puzzle.Date, mode archive.Mode) (*puzzle.Puzzle, miniwatch.Freshness, error) {
	if s.down != nil {
		mode = archive.Offline
	}
	p, freshness, err := store.Puzzle(ctx, scraper.Ref{Date: date}, mode)
	problem := freshness.Error
	if err != nil {
		problem = miniwatch.ProblemOf(err)
	}
	switch {
	case s.down != nil && errors.Is(err, archive.ErrNotStored):
		err = fail.New(s.down.Kind, "not asked for, after: %s", s.down.Message)
	case problem == nil:
		s.unreachable = 0
	case problem.Kind == scraper.Refused:
		s.down = problem
	case problem.Kind == scraper.Unreachable:
		if s.unreachable++; s.unreachable == giveUpAfter {
			s.down = problem
		}
	}
	return p, freshness, err
}

func (req GetRequest) save(p *puzzle.Puzzle, inFolder bool) (File, error) {
	file := File{ID: p.ID, Date: p.Date, Path: req.Output, Format: req.Format, Lossy: p.Lossy}
	if file.Format == "" {
		file.Format = p.BestFormat()
	}
	data, err := p.Encode(file.Format)
	if err != nil {
		return file, err
	}
	if req.Stream != nil {
		return file, req.Stream(data, file.Format)
	}
	if inFolder {
		file.Path = filepath.Join(req.Output, p.FileName(file.Format))
		if err := os.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
			return file, err
		}
	}
	if startsWith(file.Path, data, true) {
		return file, nil
	}
	if req.Force {
		return file, disk.Replace(file.Path, 0o666, disk.Bytes(data))
	}
	// Another process may have written the same file meanwhile.
	if err = disk.Create(file.Path, 0o666, disk.Bytes(data)); !errors.Is(err, fs.ErrExist) {
		return file, err
	} else if startsWith(file.Path, data, true) {
		return file, nil
	}
	return file, fail.New(miniwatch.Exists, "%s is already there and differs, perhaps half solved; use --force to overwrite it, or -o to save elsewhere", file.Path)
}

// startsWith reports whether the regular file at path begins with data and, if whole, has no more.
func startsWith(path string, data []byte, whole bool) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || whole && info.Size() != int64(len(data)) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(data))))
	return bytes.Equal(start, data)
}
