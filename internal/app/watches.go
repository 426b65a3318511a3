package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper"
)

// longestRequests bounds a check's requests and its report, even if each of them hangs.
const longestRequests = 5 * time.Minute

// alertQueues names the outbox queue of each watch's reports.
var alertQueues = map[string]string{canary.CrosshareWatch: "alerts", canary.BoardsWatch: "alerts-boards"}

func issueIntro(subject string) string {
	const runbook = "https://github.com/miniwatch/miniwatch/blob/main/docs/runbook.md"
	return "The miniwatch canary found a problem with " + subject + ". It comments here while that lasts, " +
		"and closes this issue on recovery. [What to do for each kind of failure](" + runbook + ")."
}

// Watches is a watch for each service that miniwatch knows.
type Watches struct {
	all      []*watch.Watch
	selected []*watch.Watch
	config   Config
	dir      *DataDir
}

func newWatches(config Config, dir *DataDir, client *scraper.Client) (*Watches, error) {
	config.Canary.MaxAge = cmp.Or(config.Canary.MaxAge, canary.DefaultMaxAge)
	names, err := config.Canary.watchNames()
	if err != nil {
		return nil, err
	}
	w := &Watches{config: config, dir: dir}

	crosshare, err := crosshareService(config, dir, client)
	if err != nil {
		return nil, err
	}
	settings, err := crosshareSettings(config)
	if err != nil {
		return nil, err
	}
	if err := w.add(crosshare, settings, names); err != nil {
		return nil, err
	}

	settings, err = boardsSettings(config.Canary, settings, !slices.Contains(names, canary.CrosshareWatch))
	if err != nil {
		return nil, err
	}
	if err := w.add(boardsService(config), settings, names); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *Watches) add(service watch.Service, settings watch.Config, chosen []string) error {
	stores := watch.Stores{History: w.dir.history, Outbox: w.dir.outbox, State: w.dir.state}
	added, err := watch.New(service, settings, stores)
	if err != nil {
		return err
	}
	w.all = append(w.all, added)
	if slices.Contains(chosen, service.Name) {
		w.selected = append(w.selected, added)
	}
	return nil
}

// find returns nil if no watch has that name.
func find(watches []*watch.Watch, name string) *watch.Watch {
	for _, candidate := range watches {
		if strings.EqualFold(candidate.Name(), name) {
			return candidate
		}
	}
	return nil
}

// Selected returns the watches that this process runs. There is at least one.
func (w *Watches) Selected() []*watch.Watch { return w.selected }

// Named returns a watch that this process runs, or the first of them for "".
func (w *Watches) Named(name string) (*watch.Watch, error) {
	if name == "" {
		return w.selected[0], nil
	}
	if found := find(w.selected, name); found != nil {
		return found, nil
	}
	return nil, fail.Usage("no watch named %.40q runs here; see --watch", name)
}

// requireAddresses fails if a chosen watch has nothing to check.
func (w *Watches) requireAddresses() error {
	if find(w.selected, canary.BoardsWatch) != nil && w.config.BoardsURL == "" {
		return fail.Usage("the boards watch needs the server's address; set --boards-url")
	}
	return nil
}

// Check runs the first chosen watch once, and reports it. It fails on wrong
// settings. A store that fails is only named among the run's warnings.
func (w *Watches) Check(ctx context.Context) (watch.Checked, error) {
	if err := w.requireAddresses(); err != nil {
		return watch.Checked{}, err
	}
	var warnings warnings
	for _, fault := range w.dir.check(ctx) {
		if !errors.Is(fault, miniwatch.Storage) {
			return watch.Checked{}, fault
		}
		warnings.addFault(fault)
	}
	checked, err := w.selected[0].Check(ctx)
	for _, warning := range checked.Warnings {
		warnings.add(warning.Kind, "%s", warning.Message)
	}
	checked.Warnings = warnings.problems
	return checked, err
}

// Replay checks a recording with the watch that made it. It makes no request and opens no store.
func (w *Watches) Replay(ctx context.Context, recording *evidence.Recording) (watch.Checked, error) {
	replaying := cmp.Or(find(w.all, recording.Watch), w.selected[0])
	return replaying.Replay(ctx, recording)
}

// Enlist readies the watches for a daemon that is starting.
func (w *Watches) Enlist(ctx context.Context) error {
	if err := w.requireAddresses(); err != nil {
		return err
	}
	for _, each := range w.all {
		if !slices.Contains(w.selected, each) {
			each.Retire(ctx)
			continue
		}
		if err := each.Enlist(ctx); err != nil {
			return err
		}
	}
	return nil
}

// LongestCheck bounds a check with its report.
func (w *Watches) LongestCheck() time.Duration {
	if w.config.Canary.AppCommand == "" {
		return longestRequests
	}
	return longestRequests + cmp.Or(w.config.Canary.AppTimeout, canary.DefaultCommandTimeout)
}

func (w *Watches) close() {
	for _, each := range w.all {
		each.Close()
	}
}
