package app

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/state"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// DefaultSourceRepo is where Crosshare's own code is kept.
const DefaultSourceRepo = "crosshare-org/crosshare"

// crossharePaths are the parts of Crosshare's code that shape the responses which apps read.
var crossharePaths = []string{
	"app/pages/dailyminis",
	"app/pages/crosswords",
	"app/pages/api/puz",
	"app/lib/converter.ts",
	"app/lib/serverOnly.ts",
	"app/lib/dailyMinis.ts",
	"app/components/PuzzleLink.tsx",
	"app/proxy.ts",
	"app/next.config.mjs",
	"app/public/robots.txt",
}

func crosshareService(config Config, dir *DataDir, client *scraper.Client) (watch.Service, error) {
	judge, err := newAppJudge(config.Canary)
	if err != nil {
		return watch.Service{}, err
	}
	sourceRepo, err := config.Canary.sourceRepo()
	if err != nil {
		return watch.Service{}, err
	}
	check := &crosshareCheck{dir: dir, client: client, judge: judge, maxAge: config.Canary.MaxAge, log: config.Logger}
	return watch.Service{
		Name:       canary.CrosshareWatch,
		Title:      "Crosshare",
		Queue:      alertQueues[canary.CrosshareWatch],
		Topic:      "canary",
		IssueTitle: "Crosshare canary failing",
		Intro:      issueIntro("Crosshare's daily mini"),
		Source:     watch.Source{Repo: sourceRepo, Paths: crossharePaths},
		Flags:      strings.TrimSpace(judge.flags() + " " + config.Canary.maxAgeFlag()),
		Headline:   crosshareHeadline,
		Check:      check.live,
		Replay:     check.replay,
	}, nil
}

// crosshareCheck joins the canary's check to the archive, which paces its
// requests and learns the ids in its listings.
type crosshareCheck struct {
	dir    *DataDir
	client *scraper.Client
	judge  appJudge
	maxAge time.Duration
	log    *slog.Logger
}

func (c *crosshareCheck) settings() canary.Crosshare {
	return canary.Crosshare{Client: c.client, MaxAge: c.maxAge, Contract: c.judge.contract(), Command: c.judge.command}
}

func (c *crosshareCheck) replay(ctx context.Context, recording *evidence.Recording) (canary.Verdict, error) {
	return c.settings().Replay(ctx, recording)
}

func (c *crosshareCheck) live(ctx context.Context, baseline *evidence.Recording) canary.Verdict {
	check := c.settings()
	check.Baseline = baseline
	store, err := c.openArchive(ctx)
	if err != nil {
		return checkWithoutArchive(ctx, check, err)
	}

	check.Client = store.Live()
	check.Listed = func(ctx context.Context, listing *scraper.Listing) {
		if err := store.Remember(ctx, listing); err != nil && ctx.Err() == nil {
			c.log.Warn("a listing did not reach the registry", "month", listing.Month, "error", err)
		}
	}
	verdict := check.Check(ctx)
	verdict.Notes = append(verdict.Notes, c.newIDChanges(ctx, store)...)
	return verdict
}

// openArchive also reads from it, so that damage is not met in the middle of a check.
func (c *crosshareCheck) openArchive(ctx context.Context) (*archive.Archive, error) {
	if err := c.dir.checkArchive(ctx); err != nil {
		return nil, err
	}
	return c.dir.archive.Get(ctx)
}

func checkWithoutArchive(ctx context.Context, check canary.Crosshare, fault error) canary.Verdict {
	verdict := check.Check(ctx)
	// The file's path is left to the log, since notes go into the issue.
	note := "archive.db could not be used, so the registry did not learn from this run"
	if errors.Is(fault, miniwatch.Storage) {
		note += "; `miniwatch status` says why"
	}
	verdict.Notes = append(verdict.Notes, note)
	return verdict
}

// newIDChanges returns a note for each corrected id that no earlier run has told of.
func (c *crosshareCheck) newIDChanges(ctx context.Context, store *archive.Archive) (notes []string) {
	changes, err := store.Changes(ctx, time.Time{})
	if err != nil || len(changes) == 0 {
		return nil // status names an archive that fails
	}
	// Without this record a note is only repeated.
	record := state.Value[[]archive.Change]{Store: c.dir.state, Key: "noted id changes"}
	noted, _ := record.Load(ctx)
	for _, change := range changes {
		if !slices.Contains(noted, change) {
			notes = append(notes, change.String())
		}
	}
	if len(notes) > 0 {
		_ = record.Save(ctx, changes)
	}
	return notes
}

func crosshareHeadline(verdict canary.Verdict) string {
	if watch.AppIsHurt(verdict) {
		return verdict.Headline()
	}
	site := describeCrosshare(verdict)
	switch {
	case verdict.App == nil:
		return site
	case verdict.Status == canary.Pass:
		return site + ", and " + verdict.Headline()
	case verdict.App.Status == canary.Unaffected:
		return verdict.Headline() + ", but " + site
	default:
		return site + ", so the app could not be checked"
	}
}

func describeCrosshare(verdict canary.Verdict) string {
	switch {
	case verdict.Status == canary.Pass:
		return "Crosshare is healthy"
	case verdict.Status == canary.Degraded && slices.ContainsFunc(verdict.Stages, isBrokenRoute):
		return "Crosshare has broken one of miniwatch's own ways to read it"
	case verdict.Kind == miniwatch.Unreachable:
		return "Crosshare cannot be reached"
	case verdict.Kind == miniwatch.Refused:
		return "Requests to Crosshare are being refused"
	case verdict.Kind == miniwatch.Stale:
		return "Crosshare has stopped publishing minis"
	case verdict.Kind == miniwatch.Internal:
		return "The check of Crosshare could not be finished"
	default:
		return "Crosshare can no longer be read by miniwatch"
	}
}

// isBrokenRoute reports whether a stage found fault with one of our own ways to read the site.
func isBrokenRoute(stage canary.Stage) bool {
	return stage.Status == canary.Degraded && stage.Name != "app"
}
