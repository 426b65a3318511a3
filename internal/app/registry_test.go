package app_test

import (
	"database/sql"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func midnightOf(date string) time.Time { return Time(date + "T00:00:00Z") }

// correctTheSite gives December 10 another mini, and moves that of November 30 to December 1.
func correctTheSite(w *apptest.World) {
	w.Site.Publish(midnightOf("2026-12-10"), fixtures.Awkward()["shaded"])
	w.Site.Publish(midnightOf("2026-12-01"), fixtures.Daily(midnightOf("2026-11-30")))
	w.Site.Skip(midnightOf("2026-11-30"))
}

func listMonths(t *testing.T, a *app.App, months ...string) {
	for _, month := range months {
		Must(a.Puzzles.Listing(t.Context(), month, archive.Default))
	}
}

// registryServer is the database of a server that loads the registry.
type registryServer struct {
	t  *testing.T
	db *sql.DB
}

func newRegistryServer(t *testing.T) registryServer {
	db := Must(sql.Open("sqlite", filepath.Join(t.TempDir(), "server.db")))
	t.Cleanup(func() { OK(t, db.Close()) })
	return registryServer{t: t, db: db}
}

func (s registryServer) loadTwice(a *app.App, since string) {
	var script strings.Builder
	OK(s.t, a.Puzzles.Registry.WriteSQL(s.t.Context(), &script, since))
	refusedByD1 := regexp.MustCompile(`(?i)\b(BEGIN|COMMIT|SAVEPOINT|TEMP|TEMPORARY|PRAGMA)\b`)
	Equal(s.t, "a word that D1 refuses", refusedByD1.FindString(script.String()), "")
	Must(s.db.Exec(script.String()))
	Must(s.db.Exec(script.String()))
}

func (s registryServer) value(query string) (value string) {
	OK(s.t, s.db.QueryRow(query).Scan(&value))
	return value
}

func TestRegistrySQLPicksUpCorrections(t *testing.T) {
	t.Parallel()
	for name, keepsDirectory := range map[string]bool{"a daemon": true, "a workflow with no memory": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, clock, a := setUp(t)
			server := newRegistryServer(t)
			server.loadTwice(a, "")
			listMonths(t, a, "2026-09", "2026-10", "2026-11", "2026-12")
			server.loadTwice(a, "")
			Equal(t, "days", server.value("SELECT count(*) FROM crosshare_minis"), "106")

			correctTheSite(w)
			clock.Advance(2 * time.Hour)
			if !keepsDirectory {
				w.Config.DataDir = t.TempDir()
				a = w.Open(t)
			}
			listMonths(t, a, "2026-12")
			server.loadTwice(a, "2026-12")

			Equal(t, "days after the move", server.value("SELECT count(*) FROM crosshare_minis"), "105")
			Equal(t, "minis", server.value(`SELECT group_concat(concat_ws(' ', date, id, first_seen_at), ', ')
				FROM crosshare_minis WHERE date IN ('2026-11-30', '2026-12-01', '2026-12-02', '2026-12-10')`),
				"2026-12-01 madeUpMiniOf20261130 2026-12-15T14:00:00Z, "+
					"2026-12-02 madeUpMiniOf20261202 2026-12-15T12:00:00Z, "+
					"2026-12-10 shaded00000000000000 2026-12-15T14:00:00Z")
			Equal(t, "former ids",
				server.value("SELECT group_concat(date || ' ' || id, ', ' ORDER BY date) FROM crosshare_former_ids"),
				"2026-11-30 madeUpMiniOf20261130, 2026-12-01 madeUpMiniOf20261201, 2026-12-10 madeUpMiniOf20261210")
		})
	}
}

func TestRegistryFindsADateOrAnID(t *testing.T) {
	t.Parallel()
	w, clock, a := setUp(t)
	listMonths(t, a, "2026-11", "2026-12")
	correctTheSite(w)
	clock.Advance(2 * time.Hour)
	listMonths(t, a, "2026-12")
	w.Site.TakeRequests()

	for typed, want := range map[string]string{
		"2026-12-10":           "2026-12-10",
		"today":                "2026-12-15",
		"shaded00000000000000": "2026-12-10",
		"madeUpMiniOf20261210": "2026-12-10", // withdrawn
		"madeUpMiniOf20261130": "2026-12-01", // moved
	} {
		Equal(t, typed, Must(a.Puzzles.Registry.Find(t.Context(), typed)).Date.String(), want)
	}
	for typed, want := range map[string]miniwatch.Kind{
		"2026-11-30":           miniwatch.NotFound,
		"2026-10-01":           miniwatch.NotFound,
		"madeUpMiniOf20261001": miniwatch.NotFound,
		"2026-02-30":           miniwatch.Usage,
		"newest":               miniwatch.Usage,
	} {
		_, err := a.Puzzles.Registry.Find(t.Context(), typed)
		Equal(t, typed, miniwatch.KindOf(err), want)
	}
	Equal(t, "entries", len(Must(a.Puzzles.Registry.List(t.Context(), "")).Entries), 29+15)
	Equal(t, "requests", len(w.Site.TakeRequests()), 0)
}

func TestRegistryCSVHoldsNoFormula(t *testing.T) {
	t.Parallel()
	w, _, a := setUp(t)
	mini := fixtures.Daily(midnightOf("2026-12-02"))
	mini.ID = "-A1-B2"
	w.Site.Publish(midnightOf("2026-12-02"), mini)
	listMonths(t, a, "2026-12")
	var file strings.Builder
	OK(t, a.Puzzles.Registry.WriteCSV(t.Context(), &file, ""))
	Contains(t, file.String(), "\n2026-12-02,'-A1-B2,")
}
