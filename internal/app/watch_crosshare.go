package app

import (
	"context"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper"
)

const runbook = "https://github.com/miniwatch/miniwatch/blob/main/docs/runbook.md"

func crosshareService(config Config, dir *DataDir, client *scraper.Client) watch.Service {
	return watch.Service{
		Name:       CrosshareWatch,
		Title:      "Crosshare",
		Queue:      alertQueues[CrosshareWatch],
		Topic:      "canary",
		IssueTitle: "Crosshare canary failing",
		Intro: "The miniwatch canary found a problem with Crosshare's daily mini. It comments here while that lasts, " +
			"and closes this issue on recovery. [What to do for each kind of failure](" + runbook + ").",
		Check: func(ctx context.Context) canary.Verdict {
			live := client
			if store, err := dir.archive.Get(ctx); err == nil {
				live = store.Live()
			}
			return canary.Check(ctx, live, config.Canary.MaxAge)
		},
	}
}
