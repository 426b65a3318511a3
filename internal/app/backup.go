package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox"
)

// Backup is the use cases that write and merge a backup. Each does its work on
// the stores that are sound, and then returns its result together with an error
// of the kind [miniwatch.Incomplete] that names the others.
type Backup struct {
	dir     *DataDir
	results *Results
}

func newBackup(dir *DataDir, results *Results) *Backup { return &Backup{dir: dir, results: results} }

// Exported is a backup that was written.
type Exported struct {
	Path    string `json:"path"`
	Records int    `json:"records"`
	// Incomplete names the stores that could not be read whole.
	Incomplete []string `json:"incomplete,omitempty"`
}

// ExportTo streams a backup, which holds no credentials.
func (b *Backup) ExportTo(ctx context.Context, w io.Writer) (records int, err error) {
	written, err := backup.Write(ctx, w, b.parts(ctx))
	if err != nil {
		return 0, err
	}
	return written.Records, incompleteExport(written)
}

// Export writes a backup file. Without force it replaces only an earlier backup,
// and only with a whole one: an incomplete backup goes beside it.
func (b *Backup) Export(ctx context.Context, path string, force bool) (Exported, error) {
	if force || !isFilledFile(path) {
		return b.exportOver(ctx, path)
	}
	if err := requireBackup(path); err != nil {
		return Exported{}, err
	}

	var written backup.Written
	errIncomplete := errors.New("the backup is incomplete")
	err := disk.Replace(path, 0o600, func(w io.Writer) (err error) {
		written, err = backup.Write(ctx, w, b.parts(ctx))
		if len(written.Faults) > 0 {
			return errIncomplete
		}
		return err
	})
	if errors.Is(err, errIncomplete) {
		return b.exportBeside(ctx, path, written.Incomplete())
	}
	if err != nil {
		return Exported{}, err
	}
	return Exported{Path: path, Records: written.Records}, nil
}

// exportBeside writes to a name such as backup.without-archive.jsonl. A later
// export that lacks more gets another name, and so does not replace this one.
func (b *Backup) exportBeside(ctx context.Context, path string, incomplete []string) (Exported, error) {
	extension := filepath.Ext(path)
	beside := strings.TrimSuffix(path, extension) + ".without-" + strings.Join(incomplete, "-") + extension
	if isFilledFile(beside) {
		if err := requireBackup(beside); err != nil {
			return Exported{}, err
		}
	}
	exported, err := b.exportOver(ctx, beside)
	if err != nil {
		return exported, fmt.Errorf("%s was kept as it is: %w", path, err)
	}
	return exported, nil
}

func (b *Backup) exportOver(ctx context.Context, path string) (Exported, error) {
	var written backup.Written
	err := disk.Replace(path, 0o600, func(w io.Writer) (err error) {
		written, err = backup.Write(ctx, w, b.parts(ctx))
		return err
	})
	if err != nil {
		return Exported{}, err
	}
	exported := Exported{Path: path, Records: written.Records, Incomplete: written.Incomplete()}
	return exported, incompleteExport(written)
}

func isFilledFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// requireBackup fails unless the file at path is a backup, which may be replaced unasked.
func requireBackup(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if !backup.StartsLikeOne(file) {
		return fail.New(miniwatch.Exists,
			"%s is already there and is not a backup; name another file, or use --force", path)
	}
	return nil
}

func incompleteExport(written backup.Written) error {
	var errs []error
	for _, fault := range written.Faults {
		errs = append(errs, fmt.Errorf("the backup lacks some or all of the %s: %w", fault.Part, fault.Err))
	}
	return fail.Mark(miniwatch.Incomplete, errors.Join(errs...))
}

// Import merges a backup file. Records of a newer version also make it incomplete.
func (b *Backup) Import(ctx context.Context, path string) (backup.Tally, error) {
	file, err := os.Open(path)
	if err != nil {
		return backup.Tally{}, err
	}
	defer file.Close()
	tally, faults, err := backup.Merge(ctx, file, b.parts(ctx))
	if err != nil {
		return backup.Tally{}, fmt.Errorf("%s: %w", path, err)
	}

	var errs []error
	for _, fault := range faults {
		errs = append(errs, fmt.Errorf("the %s was not imported: %w", fault.Part, fault.Err))
	}
	if tally.Skipped > 0 {
		errs = append(errs, fmt.Errorf(
			"skipped %d of %d records, which need a newer miniwatch; upgrade, and import %s again",
			tally.Skipped, tally.Records, path))
	}
	return tally, fail.Mark(miniwatch.Incomplete, errors.Join(errs...))
}

// parts opens each store that a backup covers.
func (b *Backup) parts(ctx context.Context) []backup.Part {
	return []backup.Part{
		openPart(ctx, "archive", b.dir.archive.Get, backup.KindListing, backup.KindPuzzle),
		openPart(ctx, "outbox", b.openOutbox, backup.KindEntry),
		openPart(ctx, "history", b.dir.history.Get, backup.KindRun),
	}
}

func openPart[T any](
	ctx context.Context, name string, open func(context.Context) (*T, error), kinds ...string,
) backup.Part {
	store, err := open(ctx)
	if err != nil {
		return backup.Part{Name: name, Kinds: kinds, Err: err}
	}
	return backup.Part{Name: name, Kinds: kinds, Store: backup.StoreOf(store)}
}

// openOutbox also declares the queue of results, so that their payloads are checked.
func (b *Backup) openOutbox(ctx context.Context) (*outbox.Store, error) {
	if _, err := b.results.Boards(ctx); err != nil {
		return nil, err
	}
	return b.dir.outbox.Get(ctx)
}
