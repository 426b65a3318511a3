package app

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/backup"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// Backup is the use cases that write and merge a backup.
type Backup struct {
	dir     *DataDir
	results *Results
}

func newBackup(dir *DataDir, results *Results) *Backup { return &Backup{dir: dir, results: results} }

func (b *Backup) stores(ctx context.Context) (map[string]backup.Store, error) {
	puzzles, err := b.dir.archive.Get(ctx)
	if err != nil {
		return nil, err
	}
	// An import needs the results' queue to have been declared.
	if _, err := b.results.Boards(ctx); err != nil {
		return nil, err
	}
	queues, err := b.dir.outbox.Get(ctx)
	if err != nil {
		return nil, err
	}
	history, err := b.dir.history.Get(ctx)
	if err != nil {
		return nil, err
	}
	return map[string]backup.Store{
		backup.KindListing: backup.StoreOf(puzzles),
		backup.KindPuzzle:  backup.StoreOf(puzzles),
		backup.KindEntry:   backup.StoreOf(queues),
		backup.KindRun:     backup.StoreOf(history),
	}, nil
}

// ExportTo streams a backup, which holds no credentials.
func (b *Backup) ExportTo(ctx context.Context, w io.Writer) (records int, err error) {
	stores, err := b.stores(ctx)
	if err != nil {
		return 0, err
	}
	return backup.Write(ctx, w, stores[backup.KindPuzzle], stores[backup.KindEntry], stores[backup.KindRun])
}

// Exported is a backup that was written.
type Exported struct {
	Path    string `json:"path"`
	Records int    `json:"records"`
}

// Export writes a backup file. Without force it replaces only an earlier backup.
func (b *Backup) Export(ctx context.Context, path string, force bool) (Exported, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && !force && !startsWith(path, []byte(backup.Prefix), false) {
		return Exported{}, fail.New(miniwatch.Exists, "%s is already there and is not a backup; name another file, or use --force", path)
	}
	exported := Exported{Path: path}
	err := disk.Replace(path, 0o600, func(w io.Writer) (err error) {
		exported.Records, err = b.ExportTo(ctx, w)
		return err
	})
	return exported, err
}

// Import merges a backup file. If it skipped records of a newer version, it
// returns the tally with an error of [miniwatch.Incomplete].
func (b *Backup) Import(ctx context.Context, path string) (backup.Tally, error) {
	file, err := os.Open(path)
	if err != nil {
		return backup.Tally{}, err
	}
	defer file.Close()
	stores, err := b.stores(ctx)
	if err != nil {
		return backup.Tally{}, err
	}
	tally, err := backup.Merge(ctx, file, stores)
	if err != nil {
		return tally, fmt.Errorf("%s: %w", path, err)
	}
	if tally.Skipped > 0 {
		return tally, fail.New(miniwatch.Incomplete, "skipped %d of %d records, which need a newer miniwatch; upgrade, and import %s again", tally.Skipped, tally.Records, path)
	}
	return tally, nil
}
