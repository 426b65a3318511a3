package canary

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
)

// DefaultMaxAge lets two days pass with no mini, or no run of a daily job.
const DefaultMaxAge = 48 * time.Hour

// CrosshareWatch is the name of the [Crosshare] check in its recordings.
const CrosshareWatch = "crosshare"

// Check reads Crosshare once, with three requests if all is well, and judges no
// app. The site is stale when more than maxAge has passed since the end of its
// newest mini's day.
func Check(ctx context.Context, client *scraper.Client, maxAge time.Duration) Verdict {
	return Crosshare{Client: client}.check(ctx, maxAge)
}

// Crosshare checks that the daily mini can still be read, by miniwatch and by
// the app that depends on it.
type Crosshare struct {
	Client *scraper.Client
	// MaxAge is how long after the end of the newest mini's day the site is
	// stale. It defaults to [DefaultMaxAge].
	MaxAge time.Duration
	// Contract says what the app needs. With neither it nor a Command, no app is judged.
	Contract *contract.Contract
	// Command, if set, judges the app in the contract's place.
	Command *Command
	// Baseline, if set, is the evidence of the last pass, to find changes against.
	Baseline *evidence.Recording
	// Listed, if set, gets each listing that the check reads.
	Listed func(context.Context, *scraper.Listing)
}

// Check has the stages listing, freshness, puzzle and export, and for an app
// also past and app. If all is well it makes three requests, or four for an app.
func (c Crosshare) Check(ctx context.Context) Verdict {
	return c.check(ctx, cmp.Or(c.MaxAge, DefaultMaxAge))
}

// Replay makes the check on a recording's responses and clock, with no network.
// It does not use Client or Listed.
func (c Crosshare) Replay(ctx context.Context, recording *evidence.Recording) (Verdict, error) {
	if err := checkReplayable(recording, CrosshareWatch); err != nil {
		return Verdict{}, err
	}
	if recording.Site == "" {
		return Verdict{}, fail.Usage("the recording names no site")
	}
	client, err := scraper.New(scraper.Config{
		BaseURL:   recording.Site,
		Pace:      scraper.NoPace,
		NoRetry:   true,
		Transport: recording,
		Now:       func() time.Time { return recording.At },
	})
	if err != nil {
		return Verdict{}, err
	}
	c.Client = client
	c.Listed = nil
	return c.Check(ctx), nil
}

func (c Crosshare) check(ctx context.Context, maxAge time.Duration) Verdict {
	if c.Client.BaseURL() == "" {
		return wrongCall("the check needs a client from scraper.New")
	}
	if c.Contract != nil && c.Contract.Name() == "" {
		return wrongCall("the contract is empty; use contract.Crosscue or contract.Read")
	}
	check := newCrosshareCheck(c, maxAge)
	steps := []Step{
		siteStep(listingStage, check.listing),
		siteStep("freshness", check.freshness),
		siteStep(puzzleStage, check.puzzle),
		siteStep(exportStage, check.export),
	}
	if c.Contract != nil || c.Command != nil {
		steps = append(steps, siteStep("past", check.past))
	}
	var stages []Stage
	for _, step := range steps {
		stages = append(stages, check.runStep(ctx, step))
	}
	// What the app goes on to ask for says nothing of the site's shape.
	changes := check.changes()

	app := check.newAppReport()
	if app != nil {
		app.troubled = verdictOf(stages).Status != Pass
		stages = append(stages, RunSteps(ctx, siteStep(appStage, check.judgeApp(app))).Stages...)
	}
	softenRoutes(stages, app.works())

	verdict := verdictOf(stages)
	verdict.App = app.verdict()
	verdict.Changes = changes
	verdict.Evidence = check.visit.recorder.Recording()
	return verdict
}

// runStep gives a stage that passed the address of the last response that it read.
func (c *crosshareCheck) runStep(ctx context.Context, step Step) Stage {
	before := len(c.visit.recorder.Recording().Exchanges)
	stage := RunSteps(ctx, step).Stages[0]
	read := c.visit.recorder.Recording().Exchanges[before:]
	if stage.Status == Pass && len(read) > 0 {
		last := read[len(read)-1]
		stage.URL = last.URL
		stage.HTTPStatus = last.Status
	}
	return stage
}

// The stages that are miniwatch's own routes to a puzzle.
const (
	listingStage = "listing"
	puzzleStage  = "puzzle"
	exportStage  = "export"
)

// softenRoutes makes a route's failure a degradation if the puzzle is still to
// be had: by our other route to it, or by the app.
func softenRoutes(stages []Stage, appWorks bool) {
	byName := map[string]*Stage{}
	for i := range stages {
		byName[stages[i].Name] = &stages[i]
	}
	hasPuzzle := byName[puzzleStage].Status == Pass || byName[exportStage].Status == Pass
	for _, name := range []string{listingStage, puzzleStage, exportStage} {
		route := byName[name]
		if route.Status != Fail || route.Kind == miniwatch.Refused {
			continue
		}
		if appWorks || hasPuzzle && name != listingStage {
			route.Status = Degraded
		}
	}
}

// siteStep returns a step whose stage names the request that failed. A failure
// that is neither the site's nor the app's is [miniwatch.Internal].
func siteStep(name string, run func(context.Context) (string, error)) Step {
	return Step{Name: name, Run: func(ctx context.Context) (string, error) {
		detail, err := run(ctx)
		if failure, ok := errors.AsType[*scraper.Error](err); ok {
			return "", &requestError{url: failure.URL, status: failure.Status, err: err}
		}
		switch miniwatch.KindOf(err) {
		case miniwatch.Failed, miniwatch.Storage, miniwatch.Usage, miniwatch.TooSoon:
			return "", fail.Mark(miniwatch.Internal, err)
		}
		return detail, err
	}}
}
