package canary_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/issuer"
)

// This watches a service of your own, and keeps one GitHub issue open while it fails.
func ExampleMonitor() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "canary")
	defer os.RemoveAll(dir)
	github := httptest.NewServer(fixtures.NewGitHub(time.Now))
	defer github.Close()

	feedAge := 3 * time.Hour
	checkFeed := func(context.Context) (string, error) {
		if feedAge > time.Hour {
			return "", errors.Join(miniwatch.Stale, fmt.Errorf("the feed is %s old", feedAge))
		}
		return "the feed is fresh", nil
	}

	issues, err := issuer.New(issuer.Config{
		BaseURL:  github.URL,
		Repo:     fixtures.GitHubRepo,
		Token:    fixtures.GitHubToken,
		Topic:    "shop",
		Title:    "Shop canary failing",
		WriteGap: time.Millisecond,
	})
	if err != nil {
		log.Fatal(err)
	}
	report := func(ctx context.Context, run canary.Run) error {
		result, err := issues.File(ctx, issuer.Report{
			ID:        run.ID,
			At:        run.StartedAt,
			Failing:   run.Status != canary.Pass,
			Quiet:     run.Quiet,
			Diagnosis: run.Diagnosis(),
			Summary:   run.Diagnosis(),
			Detail:    run.String(),
		})
		fmt.Printf("%s %q: issue %d %s\n", run.Status, run.Diagnosis(), result.Number, result.Action)
		return err
	}

	history, err := canary.OpenHistory(ctx, dir)
	if err != nil {
		log.Fatal(err)
	}
	defer history.Close()
	monitor := &canary.Monitor{
		Name:    "shop",
		History: history,
		Report:  report,
		Check: func(ctx context.Context) canary.Verdict {
			return canary.RunSteps(ctx, canary.Step{Name: "feed", Run: checkFeed})
		},
	}

	// A daemon would set a Schedule, and call monitor.Watch(ctx) instead.
	for range 2 {
		if _, err := monitor.Run(ctx, canary.Manual); err != nil {
			log.Fatal(err)
		}
		feedAge = time.Minute
	}
	// Output:
	// fail "feed fail (stale)": issue 1 opened
	// pass "": issue 1 closed
}
