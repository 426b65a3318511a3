package app

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
)

// expiryNotice is how long before a token expires that is pointed out.
const expiryNotice = 14 * 24 * time.Hour

// warnings collects what needs a person. Each thing is said once.
type warnings struct {
	problems []miniwatch.Problem
	files    []string // the stores that have been named
}

// list is never nil, so that JSON shows an empty list.
func (w *warnings) list() []miniwatch.Problem {
	return append([]miniwatch.Problem{}, w.problems...)
}

func (w *warnings) add(kind miniwatch.Kind, format string, args ...any) {
	problem := miniwatch.Problem{Kind: kind, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(w.problems, problem) {
		w.problems = append(w.problems, problem)
	}
}

// addFault names the store that err is about, unless err is nil.
func (w *warnings) addFault(err error) {
	if err == nil {
		return
	}
	if failure, ok := errors.AsType[*miniwatch.StorageError](err); ok {
		file := filepath.Base(failure.Path)
		if slices.Contains(w.files, file) {
			return
		}
		w.files = append(w.files, file)
	}
	w.add(miniwatch.KindOf(err), "%s", err)
}

func (w *warnings) addFor(status Status, now time.Time) {
	needNewer := status.Outbox.NeedNewer
	for _, watched := range status.Watches {
		w.addForWatch(watched, now)
		needNewer += watched.Alerts.NeedNewer
	}
	if blocked := status.Archive.Blocked; blocked != nil {
		w.add(blocked.Kind, "%s", blocked.Message)
	}
	for _, change := range status.IDChanges {
		w.add(miniwatch.IDChanged, "%s", change)
	}
	for _, hold := range status.Outbox.Holds {
		w.addForHold(hold)
	}
	if resends := status.Outbox.Resends; resends > 0 && !status.DaemonRunning {
		w.add(miniwatch.ResendOwed, "%s must be sent once more, as an older result may have landed later; "+
			"run `miniwatch outbox flush` five minutes after the last submit", text.Count(resends, "delivered result"))
	}
	w.addForSender("results", status.Outbox.Sender)
	if needNewer > 0 {
		w.add(outbox.ReasonNewerVersion,
			"the outbox holds data that needs a newer miniwatch (%d held); upgrade to send it", needNewer)
	}
}

func (w *warnings) addForWatch(watched watch.Status, now time.Time) {
	if watched.Health == watch.Overdue {
		w.add(miniwatch.Overdue,
			"the %s canary is overdue: its last run is dated %s; check the clock, and the daemon or the workflow",
			watched.Service, text.Stamp(watched.Last.StartedAt))
	}
	if watched.Repo == "" {
		w.add(miniwatch.NoRepo, "no GitHub repository is set, so a failure would not be reported; set --github-repo")
	}
	if !watched.TokenExpiry.IsZero() && watched.TokenExpiry.Sub(now) < expiryNotice {
		w.add(miniwatch.TokenExpiring, "the GitHub token expires %s; replace GITHUB_TOKEN",
			text.Stamp(watched.TokenExpiry))
	}
	w.addForSender("reports about "+watched.Service, watched.Alerts.Sender)
	if owed := watched.Alerts.Pending(); owed > 0 {
		cause := ""
		for _, hold := range watched.Alerts.Holds {
			cause = ": " + hold.Detail
		}
		w.add(miniwatch.AlertUndelivered, "GitHub is still owed %s about %s%s",
			text.Count(owed, "undelivered alert"), watched.Service, cause)
	}
}

func (w *warnings) addForSender(what string, sender *outbox.Sender) {
	if sender == nil || !sender.Stalled {
		return
	}
	w.add(miniwatch.SenderStuck,
		"no %s can be sent, since process %d holds their queue and has done nothing since %s; resume it or end it",
		what, sender.PID, text.Stamp(sender.ActiveAt))
}

func (w *warnings) addForHold(hold outbox.ActiveHold) {
	switch hold.Scope {
	case outbox.ThisGroup:
		w.add(miniwatch.Kind(hold.Reason), "the results of player %q are held: %s", hold.Group, hold.Detail)
	case outbox.Outage:
		w.add(miniwatch.Unreachable, "results are waiting: %s", hold.Detail)
	default:
		w.add(miniwatch.Kind(hold.Reason), "%s", hold.Detail)
	}
}
