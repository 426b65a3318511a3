package app

import (
	"context"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/watch"
)

// boardsSchedule is daily, as the server's two jobs are.
const boardsSchedule = "23 7 * * *"

func boardsService(config Config) watch.Service {
	settings := canary.Boards{
		URL:       config.BoardsURL,
		MaxAge:    config.Canary.MaxAge,
		Transport: config.Transport("boards"),
		Now:       config.Now,
	}
	return watch.Service{
		Name:       canary.BoardsWatch,
		Title:      "Challenge Boards",
		Queue:      alertQueues[canary.BoardsWatch],
		Topic:      "boards",
		IssueTitle: "Challenge Boards canary failing",
		// The title that Crosscue's own workflow gives its issue.
		Adopt:     []string{"Challenge Boards maintenance heartbeat is stale"},
		Intro:     issueIntro("the Challenge Boards server"),
		Flags:     config.Canary.maxAgeFlag(),
		LiveFlags: `--watch boards --boards-url "$YOUR_BOARDS_URL"`,
		Headline:  boardsHeadline,
		Replay:    settings.Replay,
		Check: func(ctx context.Context, baseline *evidence.Recording) canary.Verdict {
			check := settings
			check.Baseline = baseline
			return check.Check(ctx)
		},
	}
}

func boardsHeadline(verdict canary.Verdict) string {
	switch verdict.Kind {
	case "":
		return "Challenge Boards is healthy"
	case miniwatch.Unreachable:
		return "Challenge Boards is down: players cannot send results or see standings"
	case miniwatch.Stale:
		return "Challenge Boards is up, but its daily maintenance has stopped"
	default:
		return "Challenge Boards' health cannot be read, so its maintenance may have stopped"
	}
}
