package issuer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

const (
	reopenWithin = 7 * 24 * time.Hour
	// maxPause is the longest rate limit that a call waits out.
	maxPause = 5 * time.Second
)

// Action is what filing did to the issue.
type Action string

// The actions.
const (
	None      Action = "none"
	Opened    Action = "opened"
	Commented Action = "commented"
	Reopened  Action = "reopened"
	Closed    Action = "closed"
)

// Result says what became of the reports. Number is 0 if they concern no issue.
type Result struct {
	Number int    `json:"number,omitempty"`
	URL    string `json:"url,omitempty"`
	Action Action `json:"action"`
	Open   bool   `json:"open"`
}

// File brings the issue up to date with reports, given oldest first. Several
// make one dated summary. After an error, file the same reports again with any
// that came since: what landed is not repeated.
func (i *Issuer) File(ctx context.Context, reports ...Report) (Result, error) {
	if err := i.checkCall(ctx); err != nil {
		return Result{}, err
	}
	if len(reports) == 0 {
		return Result{Action: None}, nil
	}
	f, err := i.newFiling(reports)
	if err != nil {
		return Result{}, err
	}
	err = f.run(ctx)
	pause, tryAgain := f.pauseAfter(err)
	if tryAgain && clock.Sleep(ctx, pause) == nil {
		err = f.run(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	return f.result(), nil
}

// filing is one call to File.
type filing struct {
	*Issuer
	reports  []Report
	reporter string          // a digest of Config.Reporter, or ""
	trusted  map[string]bool // by login, for the authors that we had to ask about
	clocks   clocks
	thread   thread
	action   Action // set before its write, which may land though it fails
}

func (i *Issuer) newFiling(reports []Report) (*filing, error) {
	f := &filing{Issuer: i, reports: slices.Clone(reports), trusted: map[string]bool{}, action: None}
	if i.config.Reporter != "" {
		f.reporter = digest(i.config.Reporter)
	}
	for n, report := range reports {
		if report.ID == "" {
			return nil, fail.Usage("issuer: each report needs an ID of its own")
		}
		if report.At.IsZero() {
			f.reports[n].At = i.config.Now()
		}
	}
	return f, nil
}

// pauseAfter says whether a failed run gets a second, and how soon. It does
// after a short rate limit, and after a write, which may have landed.
func (f *filing) pauseAfter(err error) (pause time.Duration, tryAgain bool) {
	failure, ok := errors.AsType[*Error](err)
	if !ok || isRejection(err) {
		return 0, false
	}
	if failure.RetryAt.IsZero() {
		return 0, f.action != None
	}
	pause = failure.RetryAt.Sub(f.config.Now())
	return pause, pause <= maxPause
}

func (f *filing) result() Result {
	issue := f.thread.issue
	if f.action == None && !isOpen(issue) {
		return Result{Action: None}
	}
	return Result{Number: issue.GetNumber(), URL: issue.GetHTMLURL(), Action: f.action, Open: isOpen(issue)}
}

// run looks at the issue, writes what is new, and leaves it open or closed as it should be.
func (f *filing) run(ctx context.Context) error {
	issue, err := f.findIssue(ctx)
	if err != nil {
		return err
	}
	f.thread, err = f.readThread(ctx, issue)
	if err != nil {
		return err
	}
	u := f.plan()
	if len(u.reports) > 0 {
		return f.write(ctx, u)
	}
	// With nothing new, an earlier try may still have stopped between its comment and the state.
	isLeftOpen := isOpen(issue) && !u.state.Failing
	isLeftClosed := f.thread.closedInARace() && u.state.Failing
	if isLeftOpen || isLeftClosed {
		return f.settle(ctx, u.state)
	}
	return nil
}
