package watch

import (
	"context"

	"github.com/miniwatch/miniwatch/internal/base/state"
)

// daemonSettings lets status judge a daemon's watch from outside its process.
type daemonSettings struct {
	// Schedule is "" if the last daemon did not run this watch.
	Schedule string `json:"schedule"`
	Repo     string `json:"repo"`
}

func (w *Watch) daemonSettings() state.Value[daemonSettings] {
	return state.Value[daemonSettings]{Store: w.stores.State, Key: "daemon/" + w.service.Name}
}

// Enlist readies the watch for a daemon that is starting. It fails only if
// GitHub refuses settings that have never worked; the daemon names a damaged
// store itself, and runs without it.
func (w *Watch) Enlist(ctx context.Context) error {
	if err := w.reports.verify(ctx); err != nil {
		return err
	}
	if queue, err := w.reports.openQueue(ctx); err == nil {
		_ = releaseHolds(ctx, queue) // a hold that stays is tried again within the hour
	}
	_ = w.daemonSettings().Save(ctx, daemonSettings{Schedule: w.config.Schedule.String(), Repo: w.config.GitHub.Repo})
	return nil
}

// Retire notes that the daemon which is starting does not run this watch.
func (w *Watch) Retire(ctx context.Context) {
	_ = w.daemonSettings().Save(ctx, daemonSettings{})
}
