package watch

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/canary"
)

const (
	// suspectWindow is how far back suspects are looked for when no pass is on record.
	suspectWindow = 14 * 24 * time.Hour
	// suspectTimeout keeps a slow lookup from holding up the report.
	suspectTimeout = 20 * time.Second
)

// Source is where a service's own code is kept on GitHub.
type Source struct {
	// Repo is "" if there is nowhere to look.
	Repo string
	// Paths are the files and folders that shape its responses.
	Paths []string
}

// suspects returns the commits that may have caused a failure. If the lookup
// fails, the report goes without them.
func (w *Watch) suspects(ctx context.Context, lastPass time.Time) []canary.Suspect {
	source := w.service.Source
	if !w.Reports() || source.Repo == "" {
		return nil
	}
	since := lastPass
	if since.IsZero() {
		since = w.config.Now().Add(-suspectWindow)
	}
	if w.reports.isRateLimited(ctx) {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, suspectTimeout)
	defer cancel()
	commits, err := w.reports.issuer.Commits(ctx, source.Repo, source.Paths, since)
	if err != nil {
		w.log.Warn("the report goes without suspect commits", "error", err)
		return nil
	}
	var suspects []canary.Suspect
	for _, commit := range commits {
		suspects = append(suspects, canary.Suspect(commit))
	}
	return suspects
}
