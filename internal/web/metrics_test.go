package web

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func readDoc(name string) string {
	return string(Must(os.ReadFile(filepath.Join(Root(), "docs", name))))
}

// troubledSite has a broken app, a Boards server that is down, and a result that waits.
func troubledSite(t *testing.T) *site {
	s := serve(t, Config{})
	s.breakTheApp()
	s.Boards.Break(fixtures.BoardsError(500, "internal_error"))
	s.check(canary.BoardsWatch)
	s.call(202, "POST /v1/results", s.solve(0))
	s.clock.Advance(time.Minute)
	return s
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	scraped := troubledSite(t).get("/metrics")
	Contains(t, scraped,
		`miniwatch_canary_health{health="failing",watch="crosshare"} 1`,
		`miniwatch_canary_failure{kind="app",watch="crosshare"} 1`,
		`miniwatch_canary_app_status{status="broken",watch="crosshare"} 1`,
		`miniwatch_canary_failure{kind="app",watch="boards"} 0`,
		`miniwatch_canary_failure{kind="unreachable",watch="boards"} 1`,
		`miniwatch_canary_stage_duration_seconds{stage="export",watch="crosshare"}`,
		`miniwatch_canary_last_run_timestamp_seconds{watch="boards"} 1797336000`,
		`miniwatch_upstream_requests_total{code="200",service="crosshare"} 4`,
		`miniwatch_outbox_entries{queue="results",state="queued"} 1`,
		`miniwatch_outbox_entries{queue="alerts-boards",state="delivered"} 1`,
		`miniwatch_outbox_oldest_age_seconds{queue="results"} 60`,
		`miniwatch_downloads_blocked{cause="refused"} 0`,
		`miniwatch_store_readable{store="outbox.db"} 1`,
	)
	for _, name := range regexp.MustCompile(`miniwatch_\w+`).FindAllString(readDoc("deploy/alerts.yml"), -1) {
		Contains(t, scraped, "# TYPE "+name+" ")
	}
	manual := readDoc("api.md")
	for name := range helpTexts {
		Contains(t, manual, "`"+strings.TrimPrefix(string(name), "miniwatch_")+"`")
		if runtime.GOOS == "linux" {
			Contains(t, scraped, "# HELP "+string(name)+" ")
		}
	}
}

func TestPromtoolPassesTheMetrics(t *testing.T) {
	t.Parallel()
	promtool, err := exec.LookPath("promtool")
	if err != nil {
		t.Skip("promtool is not installed")
	}
	s := troubledSite(t)
	imported := madeUpRun(s.clock.Now(), canary.Pass)
	imported.Stages = []canary.Stage{{Name: "a\"}\n\\"}, {Name: "twice"}, {Name: "twice"}}
	s.record(imported)

	check := exec.Command(promtool, "check", "metrics")
	check.Stdin = strings.NewReader(s.get("/metrics"))
	if complaints, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, complaints)
	}
}

func TestBlockedDownloadsShow(t *testing.T) {
	t.Parallel()
	for cause, fault := range map[string]fixtures.Fault{
		"refused":     fixtures.Refusal(),
		"retry_after": {Status: 429, Header: http.Header{"Retry-After": {"3600"}}},
	} {
		s := serve(t, Config{})
		s.check(canary.CrosshareWatch)
		s.Site.Break(fault)
		s.call(map[string]int{"refused": 502, "retry_after": 503}[cause], "GET /v1/puzzles/2026-10-01", "")

		Contains(t, s.get("/metrics"), `miniwatch_downloads_blocked{cause="`+cause+`"} 1`)
		if cause == "refused" {
			Contains(t, s.page(200, "/"), `class="hero degraded"`, "Downloads from Crosshare are being refused")
		}
	}
}
