package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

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
func (p *Puzzles) Get(ctx context.Context, req GetRequest) (Saved, error) {
	named := formatOf(req.Output)
	if req.Format != "" && named != "" && req.Format != named {
		return Saved{}, fail.Usage("the name %s and the format %s disagree; change one", req.Output, req.Format)
	}
	req.Format = cmp.Or(req.Format, named)

	month, err := scraper.ParseMonth(req.When)
	if err != nil {
		return p.getOne(ctx, req)
	}
	if req.Stream != nil || named != "" {
		return Saved{}, fail.Usage("a month is many files; give a folder to save them in")
	}
	return p.getMonth(ctx, req, month)
}

func (p *Puzzles) getOne(ctx context.Context, req GetRequest) (Saved, error) {
	mini, freshness, err := p.Puzzle(ctx, req.When, req.Mode)
	if err != nil {
		return Saved{}, err
	}
	file, data, err := req.encode(mini)
	if err != nil {
		return Saved{}, err
	}
	switch {
	case req.Stream != nil:
		err = req.Stream(data, file.Format)
	case isFolder(req.Output):
		file.Path, err = req.writeInFolder(mini.FileName(file.Format), data)
	default:
		err = req.write(req.Output, data)
	}
	if err != nil {
		return Saved{}, err
	}
	return Saved{Files: []File{file}, Skipped: []Skip{}, Freshness: freshness}, nil
}

func isFolder(path string) bool {
	if path == "" || os.IsPathSeparator(path[len(path)-1]) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (req GetRequest) encode(mini *puzzle.Puzzle) (File, []byte, error) {
	format := req.Format
	if format == "" {
		format = mini.BestFormat()
	}
	data, err := mini.Encode(format)
	return File{ID: mini.ID, Date: mini.Date, Path: req.Output, Format: format, Lossy: mini.Lossy}, data, err
}

func (req GetRequest) writeInFolder(name string, data []byte) (path string, err error) {
	path = filepath.Join(req.Output, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return path, req.write(path, data)
}

// write overwrites a different file only if it is forced to.
func (req GetRequest) write(path string, data []byte) error {
	if hasContent(path, data) {
		return nil
	}
	if req.Force {
		return disk.Replace(path, 0o666, disk.Bytes(data))
	}
	err := disk.Create(path, 0o666, disk.Bytes(data))
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	if hasContent(path, data) { // another process has just written it
		return nil
	}
	return fail.New(miniwatch.Exists, "%s is already there and differs, perhaps half solved; "+
		"use --force to overwrite it, or -o to save elsewhere", path)
}

// hasContent looks before it reads, since path may be a pipe or a huge file.
func hasContent(path string, data []byte) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(data)) {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && bytes.Equal(content, data)
}
