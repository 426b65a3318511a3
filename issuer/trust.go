package issuer

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

const actionsBot = "github-actions[bot]"

// post is an issue or a comment.
type post interface {
	GetBody() string
	GetUser() *github.User
	GetAuthorAssociation() string
}

// isOurs reports that a reporter opened the issue, or that we take it over.
func (f *filing) isOurs(ctx context.Context, issue *github.Issue) (bool, error) {
	hasOurTitle := issue.GetTitle() == f.config.Title
	hasKnownTitle := hasOurTitle || slices.Contains(f.config.Adopt, issue.GetTitle())
	switch {
	case issue.IsPullRequest():
		return false, nil
	case issue.GetUser().GetLogin() == actionsBot && hasKnownTitle:
		return true, nil
	case len(f.marksIn(issue.GetBody())) == 0:
		return false, nil
	case isApp(issue.GetUser()) && hasOurTitle: // even if a person has since written above the marker
		return true, nil
	}
	return f.trusts(ctx, issue)
}

func isApp(author *github.User) bool {
	return author.GetType() == "Bot" || author.GetLogin() == actionsBot
}

// trusts is needed because anyone who can read a repository can copy a marker into it.
func (f *filing) trusts(ctx context.Context, p post) (bool, error) {
	login := p.GetUser().GetLogin()
	switch {
	case login == "":
		return false, nil
	case isApp(p.GetUser()):
		// An App can write only where it was installed. But it may quote a stranger further down.
		return strings.HasPrefix(p.GetBody(), f.markerStart()), nil
	case slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, p.GetAuthorAssociation()):
		return true, nil
	}
	if trusted, known := f.trusted[login]; known {
		return trusted, nil
	}
	trusted, err := f.isInsider(ctx, login)
	if err != nil {
		return false, err
	}
	f.trusted[login] = trusted
	return trusted, nil
}

// isInsider asks about an author who is shown as an outsider, as a private
// member of an organisation is to a workflow. No token may ask all of these
// questions, so a rejection is a "no".
func (i *Issuer) isInsider(ctx context.Context, login string) (bool, error) {
	for _, ask := range []func(context.Context, string) (bool, error){i.isSelf, i.mayCloseIssues, i.isPrivateRepo} {
		yes, err := ask(ctx, login)
		if err != nil && !isRejection(err) {
			return false, err
		}
		if yes {
			return true, nil
		}
	}
	return false, nil
}

func (i *Issuer) isSelf(ctx context.Context, login string) (bool, error) {
	self, err := get[github.User](ctx, i, "user")
	return strings.EqualFold(self.GetLogin(), login), err
}

// access is what a person may do in a repository. go-github's type for it lacks the role.
type access struct {
	Permission string `json:"permission"`
	Role       string `json:"role_name"`
}

func (i *Issuer) mayCloseIssues(ctx context.Context, login string) (bool, error) {
	has, err := get[access](ctx, i, i.repo+"/collaborators/"+url.PathEscape(login)+"/permission")
	mayWrite := has.Permission == "admin" || has.Permission == "write"
	return mayWrite || has.Role == "triage", err
}

// isPrivateRepo vouches for any author, since no stranger can post in such a repository.
func (i *Issuer) isPrivateRepo(ctx context.Context, _ string) (bool, error) {
	repo, err := get[github.Repository](ctx, i, i.repo)
	return repo.GetPrivate(), err
}
