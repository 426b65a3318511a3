package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

const (
	actionsBot = "github-actions[bot]"
	// lookBack is how long a closed issue is remembered: longer than a monthly schedule's gap.
	lookBack = 32 * 24 * time.Hour
)

// thread is our issue and what has been written on it. Its Issue is nil if there is none.
type thread struct {
	*github.Issue
	marks []mark
}

func (t thread) isOpen() bool { return t.GetState() == "open" }

// latest returns the mark of the last check, which a late write is not.
func (t thread) latest() mark {
	latest := mark{Failing: t.Issue != nil} // an issue that we took over stands for a failure
	for _, m := range t.marks {
		if !m.At.Before(latest.At) {
			latest = m
		}
	}
	return latest
}

// unfiled drops the reports that a write has covered.
func (t thread) unfiled(reports []Report) []Report {
	for n, report := range slices.Backward(reports) {
		if id := digest(report.ID); slices.ContainsFunc(t.marks, func(m mark) bool { return m.Report == id }) {
			return reports[n+1:]
		}
	}
	return reports
}

// openIssue returns our first open issue, or nil, and closes the others as its duplicates.
func (i *Issuer) openIssue(ctx context.Context) (*github.Issue, error) {
	open, err := i.ours(ctx, "state=open")
	if err != nil || len(open) == 0 {
		return nil, err
	}
	slices.SortFunc(open, func(a, b *github.Issue) int { return cmp.Compare(a.GetNumber(), b.GetNumber()) })
	for _, later := range open[1:] {
		if later.GetNumber() == open[0].GetNumber() { // on two pages, as the list moved
			continue
		}
		if err := i.setState(ctx, later, "closed", "duplicate"); err != nil {
			return nil, err
		}
		// Only a courtesy: the issue is closed, and may be locked.
		_ = i.comment(ctx, later, fmt.Sprintf("Duplicate of #%d", open[0].GetNumber()))
	}
	return open[0], nil
}

// closedIssue returns our issue that was closed last, or nil.
func (i *Issuer) closedIssue(ctx context.Context, since time.Time) (*github.Issue, error) {
	closed, err := i.ours(ctx, "state=closed&since="+since.UTC().Format(time.RFC3339))
	closed = slices.DeleteFunc(closed, func(issue *github.Issue) bool { return issue.GetStateReason() == "duplicate" })
	if err != nil || len(closed) == 0 {
		return nil, err
	}
	return slices.MaxFunc(closed, func(a, b *github.Issue) int {
		return cmp.Or(a.GetClosedAt().Compare(b.GetClosedAt().Time), cmp.Compare(a.GetNumber(), b.GetNumber()))
	}), nil
}

// ours lists rather than searches, since search lags behind writes.
func (i *Issuer) ours(ctx context.Context, query string) (ours []*github.Issue, err error) {
	err = each(ctx, i, i.repo+"/issues?per_page=100&"+query, func(issue *github.Issue) (err error) {
		isOurs := issue.GetUser().GetLogin() == actionsBot && (issue.GetTitle() == i.config.Title || slices.Contains(i.config.Adopt, issue.GetTitle()))
		if _, marked := i.readMark(issue.GetBody()); marked {
			isOurs, err = i.trusts(ctx, issue.User, issue.GetAuthorAssociation())
		}
		if isOurs && !issue.IsPullRequest() {
			ours = append(ours, new(*issue))
		}
		return err
	})
	return ours, err
}

func (i *Issuer) read(ctx context.Context, issue *github.Issue) (thread, error) {
	t := thread{Issue: issue}
	if issue == nil {
		return t, nil
	}
	if m, ok := i.readMark(issue.GetBody()); ok {
		t.marks = append(t.marks, m)
	}
	err := each(ctx, i, i.path(issue)+"/comments?per_page=100", func(comment *github.IssueComment) error {
		m, marked := i.readMark(comment.GetBody())
		if !marked {
			return nil
		}
		trusted, err := i.trusts(ctx, comment.User, comment.GetAuthorAssociation())
		if trusted {
			t.marks = append(t.marks, m)
		}
		return err
	})
	return t, err
}

// trusts is needed because anyone who can read a repository can copy a marker into it.
func (i *Issuer) trusts(ctx context.Context, author *github.User, association string) (bool, error) {
	if author.GetLogin() == actionsBot || slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, association) {
		return true, nil
	}
	i.mu.Lock()
	login := i.login
	i.mu.Unlock()
	if login == nil {
		user, _, err := call[github.User](ctx, i, http.MethodGet, "user", nil)
		if failure, ok := errors.AsType[*Error](err); err != nil && (!ok || !failure.Refused()) { // the Actions token is refused
			return false, err
		}
		login = new(user.GetLogin())
		i.mu.Lock()
		i.login = login
		i.mu.Unlock()
	}
	return *login != "" && strings.EqualFold(*login, author.GetLogin()), nil
}

func (i *Issuer) path(issue *github.Issue) string {
	return fmt.Sprintf("%s/issues/%d", i.repo, issue.GetNumber())
}

func (i *Issuer) comment(ctx context.Context, issue *github.Issue, body string) error {
	_, _, err := call[github.IssueComment](ctx, i, http.MethodPost, i.path(issue)+"/comments", &github.IssueRequest{Body: &body})
	return err
}

func (i *Issuer) setState(ctx context.Context, issue *github.Issue, state, reason string) error {
	changed, _, err := call[github.Issue](ctx, i, http.MethodPatch, i.path(issue), &github.IssueRequest{State: &state, StateReason: &reason})
	if err == nil && changed.GetState() != state {
		return &Error{Status: http.StatusOK, Message: fmt.Sprintf("expected issue %d to be %s now, found that it is not", issue.GetNumber(), state)}
	}
	if err == nil {
		issue.State = &state
	}
	return err
}
