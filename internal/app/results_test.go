package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestPassing404DoesNotStrandAResult(t *testing.T) {
	w, clock, a := setUp(t)
	w.Join(t, a)
	w.Site.Break(fixtures.Fault{Status: 404})
	queued := Must(a.Results.SubmitSolve(t.Context(), "", app.Solve{When: "yesterday", Time: "91", Completion: "clean"}))
	Equal(t, "reason", a.Results.Deliver(t.Context(), queued).Entries[0].Reason, "awaiting_id")
	w.Site.Mend()
	clock.Advance(time.Hour)
	Equal(t, "state", Must(a.Results.FlushAll(t.Context())).Entries[0].State, "delivered")
}

func TestDamagedArchiveDoesNotBlockResults(t *testing.T) {
	w, clock, a := setUp(t)
	OK(t, os.WriteFile(filepath.Join(w.Config.DataDir, "archive.db"), []byte(strings.Repeat("damage ", 100)), 0o600))
	w.Join(t, a)
	queued := Must(a.Results.SubmitBodies(t.Context(), "", strings.NewReader(apptest.Body(clock.Now(), clock.Now(), 91000))))
	Equal(t, "state", a.Results.Deliver(t.Context(), queued).Entries[0].State, "delivered")
	Contains(t, warnings(t, a), "storage")
}
