package archive_test

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// records is a backup, by kind.
type records map[string][][]byte

func (w *world) export() records {
	file := records{}
	OK(w.t, backup.StoreOf(w.Archive).Export(w.t.Context(), func(kind string, record []byte) error {
		file[kind] = append(file[kind], bytes.Clone(record))
		return nil
	}))
	return file
}

func (w *world) restore(file records) (merged int) {
	for kind, batch := range file {
		merged += Must(backup.StoreOf(w.Archive).Import(w.t.Context(), kind, batch))
	}
	return merged
}

// withoutRegistry gives the records as version 0.1.0 wrote them.
func (file records) withoutRegistry() records {
	added := regexp.MustCompile(`,"siteReachedAt":.*}$`)
	old := records{}
	for _, record := range file[backup.KindListing] {
		old[backup.KindListing] = append(old[backup.KindListing], added.ReplaceAll(record, []byte("}")))
	}
	return old
}

func TestRegistrySurvivesBackupsInAnyOrder(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		readBoth := func() {
			w.list(december, archive.Default)
			time.Sleep(time.Second)
			w.list(november, archive.Default)
		}
		readBoth()
		byLink := scraper.Ref{ID: "madeUpMiniOf20261003"}
		w.get(byLink, archive.Default)
		before := w.export()

		time.Sleep(2 * time.Hour)
		w.correct(december.Day(10))
		w.move(november.Day(30), december.Day(1))
		w.move(december.Day(2), november.Day(29))
		readBoth()
		after := w.export()

		for name, files := range map[string][]records{
			"only the later":        {after},
			"the earlier first":     {before, after},
			"the later first":       {after, before},
			"then an earlier 0.1.0": {after, before.withoutRegistry()},
		} {
			other := newWorld(t, w.site)
			for _, file := range files {
				other.restore(file)
			}
			Equal(t, name, other.registry(), w.registry())
			Equal(t, name+": changes", len(other.changesSince(time.Time{})), 5)
			Equal(t, name+": merged again", other.restore(before)+other.restore(after), 0)
			p, _ := other.get(byLink, archive.Offline)
			Equal(t, name+": the page's date", p.Date.String(), "2026-10-03")
		}
	})
}

func TestBackupFromAFastClockUndoesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		elsewhere := newWorld(t, w.site)
		_, _, err := elsewhere.fast().Puzzle(t.Context(), day(10), archive.Default)
		OK(t, err)
		w.get(day(10), archive.Default)
		w.correct(december.Day(10))
		w.list(december, archive.Refresh)

		Equal(t, "merged", w.restore(elsewhere.export()), 0)
		elsewhere.restore(w.export())
		Equal(t, "the other way round", elsewhere.idOn(december.Day(10)), correctID)
	})
}

func TestOldBackupGivesARegistryAndGaps(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.site.Skip(november.Last().Start())
		w.list(november, archive.Default)
		w.list(december, archive.Default)
		old := w.export().withoutRegistry()
		impossible := `{"site":"http://site.test","month":"9999-01","fetchedAt":"2026-12-15T12:00:00Z","entries":[]}`
		old[backup.KindListing] = append(old[backup.KindListing], []byte(impossible))

		other := newWorld(t, w.site)
		Equal(t, "merged", other.restore(old), 2)
		Equal(t, "registry", other.registry(), w.registry())
		Equal(t, "gap", other.isGap(november.Last()), true)
	})
}

func TestFirstSchemaIsUpgraded(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.dir = t.TempDir()
		path := filepath.Join(w.dir, "archive.db")
		released := filepath.Join(Root(), "internal", "compat", "testdata", "v1", "archive.db")
		OK(t, os.WriteFile(path, Must(os.ReadFile(released)), 0o600))
		db := Must(sql.Open("sqlite", path))
		Must(db.Exec(`UPDATE months SET fetched = fetched + ?;
			DELETE FROM entries WHERE date = '2026-12-04';
			UPDATE months SET days = days - (1 << 4);
			INSERT INTO months (month, fetched, expires, etag, days) SELECT '1995-01', fetched, 0, '', 0 FROM months;
			INSERT INTO failures VALUES ('http://site.test', 'site refused', 1, 0, 'refused', '', 403, 'a proxy', 0)`,
			fiveDays.Microseconds()))
		OK(t, db.Close())

		w.Archive = w.process(scraper.Config{})
		registry := w.registry()
		Equal(t, "first seen with its listing", registry[0].FirstSeenAt, time.Now().Add(fiveDays).UTC())
		Equal(t, "first seen with its puzzle", registry[len(registry)-1].FirstSeenAt, time.Now().UTC())
		Equal(t, "a true gap", w.isGap(december.Day(4)), true)
		Equal(t, "a gap by a fast clock", w.isGap(december.Day(17)), false)
		Equal(t, "months", Must(w.Summary(t.Context(), time.Now())).Months, 1)
		Equal(t, "blocked", w.blocked(), nil)
	})
}
