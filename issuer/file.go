package issuer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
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
	f := &filing{Issuer: i, reports: reports, action: None}
	err := f.run(ctx)
	// One more look, as a write that was answered with a 500 may have landed.
	if failure, ok := errors.AsType[*Error](err); ok && !failure.Refused() && (f.action != None || !failure.RetryAt.IsZero()) {
		if pause := failure.RetryAt.Sub(i.config.Now()); pause <= maxPause {
			select {
			case <-time.After(pause):
				err = f.run(ctx)
			case <-ctx.Done():
			}
		}
	}
	if err != nil {
		return Result{}, err
	}
	if f.action == None && !f.isOpen() {
		return Result{Action: None}, nil
	}
	return Result{Number: f.GetNumber(), URL: f.GetHTMLURL(), Action: f.action, Open: f.isOpen()}, nil
}

// filing is one call to File.
type filing struct {
	*Issuer
	thread
	reports []Report
	action  Action // set before its write, which may land though it fails
}

func (f *filing) run(ctx context.Context) error {
	if len(f.reports) == 0 {
		return nil
	}
	issue, err := f.openIssue(ctx)
	// With nothing open, passes alone have nothing to say, unless we have just closed it.
	if err == nil && issue == nil && (f.action != None || slices.ContainsFunc(f.reports, func(r Report) bool { return r.Failing })) {
		issue, err = f.closedIssue(ctx, f.reports[0].At.Add(-lookBack))
	}
	if err != nil {
		return err
	}
	if f.thread, err = f.read(ctx, issue); err != nil {
		return err
	}
	news, state := f.news()
	if len(news) > 0 {
		if err := f.write(ctx, news, state.Failing); err != nil {
			return err
		}
	}
	if f.isOpen() && !state.Failing {
		f.action = Closed
		return f.setState(ctx, f.Issue, "closed", "completed")
	}
	return nil
}

// news returns the reports worth writing, and the state that the issue ends in.
func (f *filing) news() (news []Report, state mark) {
	state = f.latest()
	unfiled := f.unfiled(f.reports)
	for _, report := range unfiled {
		m := report.mark()
		late := m.At.Before(state.At) // another reporter has checked since
		if report.Failing && (!report.Quiet || !state.Failing || m.Diagnosis != state.Diagnosis) ||
			!report.Failing && state.Failing && !late && (f.isOpen() || len(news) > 0) ||
			len(news) > 0 && report.ID == unfiled[len(unfiled)-1].ID { // a summary ends on the last check
			news = append(news, report)
		}
		if !late {
			state = m
		}
	}
	return news, state
}

func (f *filing) write(ctx context.Context, news []Report, failing bool) error {
	closedByUs := f.Issue != nil && !f.latest().Failing
	switch {
	case f.isOpen():
		if f.action == None {
			f.action = Commented
		}
	case !closedByUs || f.GetLocked() || f.config.Now().Sub(f.GetClosedAt().Time) > reopenWithin:
		return f.create(ctx, f.config.Intro, news)
	case failing:
		// First, so that a comment is never left on a closed issue.
		f.action = Reopened
		if err := f.setState(ctx, f.Issue, "open", "reopened"); err != nil {
			return err
		}
	default:
		f.action = Commented
	}
	err := f.comment(ctx, f.Issue, f.compose("", news))
	if failure, ok := errors.AsType[*Error](err); !ok || !f.GetLocked() || failure.Status >= http.StatusInternalServerError || failure.Status == 0 || !failure.RetryAt.IsZero() {
		return err
	}
	if !failing {
		return nil // closing says enough
	}
	// The lock shuts us out, and the failure must still be heard.
	if err := f.setState(ctx, f.Issue, "closed", "not_planned"); err != nil {
		return err
	}
	return f.create(ctx, fmt.Sprintf("%s\n\nThis follows #%d, which is locked.", f.config.Intro, f.GetNumber()), news)
}

func (f *filing) create(ctx context.Context, intro string, news []Report) error {
	f.action = Opened
	request := &github.IssueRequest{Title: &f.config.Title, Body: new(f.compose(intro, news))}
	if len(f.config.Labels) > 0 {
		request.Labels = &f.config.Labels
	}
	created, _, err := call[github.Issue](ctx, f.Issuer, http.MethodPost, f.repo+"/issues", request)
	if failure, ok := errors.AsType[*Error](err); ok && request.Labels != nil && failure.Status/100 == 4 && failure.RetryAt.IsZero() {
		request.Labels = nil
		created, _, err = call[github.Issue](ctx, f.Issuer, http.MethodPost, f.repo+"/issues", request)
	}
	if err != nil {
		return err
	}
	if created.GetNumber() == 0 {
		return &Error{Status: http.StatusCreated, Message: "expected the new issue's number, found none"}
	}
	f.thread = thread{Issue: &created}
	// Another reporter may have filed in the same moment.
	first, err := f.openIssue(ctx)
	if err != nil || first == nil || first.GetNumber() >= created.GetNumber() {
		return err
	}
	f.action = None
	return f.run(ctx)
}
