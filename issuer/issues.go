package issuer

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/go-github/v62/github"
)

// stateChange is a state of an issue, and the reason that GitHub shows for it.
type stateChange struct{ state, reason string }

var (
	reopen          = stateChange{state: "open", reason: "reopened"}
	closeAsDone     = stateChange{state: "closed", reason: "completed"}
	closeAsReplaced = stateChange{state: "closed", reason: "not_planned"}
	closeAsCopy     = stateChange{state: "closed", reason: "duplicate"}
)

func isOpen(issue *github.Issue) bool { return issue.GetState() == "open" }

func (i *Issuer) issuePath(number int) string { return fmt.Sprintf("%s/issues/%d", i.repo, number) }

// getIssue reads an issue by its number. Unlike the list, that gives its present state.
func (i *Issuer) getIssue(ctx context.Context, number int) (*github.Issue, error) {
	issue, err := get[github.Issue](ctx, i, i.issuePath(number))
	switch {
	case err != nil:
		return nil, err
	case issue.GetNumber() == 0:
		return nil, newError(http.StatusOK, fmt.Sprintf("expected issue %d, found an empty answer", number))
	case issue.GetNumber() != number:
		return nil, newError(http.StatusGone, fmt.Sprintf("issue %d has moved to another repository", number))
	}
	return &issue, nil
}

// isGone reports that an issue was deleted or moved away, or never was.
func isGone(err error) bool {
	return statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusGone
}

func (i *Issuer) createIssue(ctx context.Context, body string) (*github.Issue, error) {
	request := github.IssueRequest{Title: &i.config.Title, Body: &body}
	if len(i.config.Labels) > 0 {
		request.Labels = &i.config.Labels
	}
	issue, err := send[github.Issue](ctx, i, http.MethodPost, i.repo+"/issues", request)
	if isRejection(err) && request.Labels != nil {
		request.Labels = nil
		issue, err = send[github.Issue](ctx, i, http.MethodPost, i.repo+"/issues", request)
	}
	if err != nil {
		return nil, err
	}
	if issue.GetNumber() == 0 {
		return nil, newError(http.StatusCreated, "expected the new issue's number, found none")
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.lastOpened = issue.GetNumber()
	return &issue, nil
}

func (i *Issuer) lastOpenedNumber() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.lastOpened
}

func (i *Issuer) comment(ctx context.Context, issue *github.Issue, body string) error {
	path := i.issuePath(issue.GetNumber()) + "/comments"
	_, err := send[github.IssueComment](ctx, i, http.MethodPost, path, github.IssueRequest{Body: &body})
	return err
}

func (i *Issuer) appendToBody(ctx context.Context, issue *github.Issue, addition string) error {
	request := github.IssueRequest{Body: new(issue.GetBody() + "\n\n" + addition)}
	_, err := send[github.Issue](ctx, i, http.MethodPatch, i.issuePath(issue.GetNumber()), request)
	return err
}

// setState changes the state at GitHub, and then in issue.
func (i *Issuer) setState(ctx context.Context, issue *github.Issue, change stateChange) error {
	request := github.IssueRequest{State: &change.state, StateReason: &change.reason}
	changed, err := send[github.Issue](ctx, i, http.MethodPatch, i.issuePath(issue.GetNumber()), request)
	if err != nil {
		return err
	}
	if changed.GetState() != change.state {
		message := fmt.Sprintf("expected issue %d to be %s now, found that it is not", issue.GetNumber(), change.state)
		return newError(http.StatusOK, message)
	}
	issue.State = changed.State
	return nil
}
