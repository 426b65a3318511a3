package issuer

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/miniwatch/miniwatch/internal/base/fail"
)

const maxCommits = 20

// Commit is a commit that may explain a failure.
type Commit struct {
	SHA string `json:"sha"`
	// Subject is the first line of its message.
	Subject string `json:"subject"`
	URL     string `json:"url"`
	// Date is when it was committed.
	Date time.Time `json:"date"`
}

// Commits returns the newest 20 commits since a time that touch any of paths,
// newest first. repo is "owner/name", and may be any that the token can read.
// A path is a file or a folder, and costs one request. With none, every commit counts.
func (i *Issuer) Commits(ctx context.Context, repo string, paths []string, since time.Time) ([]Commit, error) {
	if err := i.checkCall(ctx); err != nil {
		return nil, err
	}
	if !repoPattern.MatchString(repo) {
		return nil, fail.Usage("expected the source repository as OWNER/NAME")
	}
	if len(paths) == 0 {
		paths = []string{""}
	}
	var commits []Commit
	for _, path := range paths {
		found, err := i.commitsOfPath(ctx, repo, path, since)
		if err != nil {
			return nil, err
		}
		for _, commit := range found {
			if !slices.ContainsFunc(commits, func(c Commit) bool { return c.SHA == commit.SHA }) {
				commits = append(commits, commit)
			}
		}
	}
	slices.SortStableFunc(commits, func(a, b Commit) int { return b.Date.Compare(a.Date) })
	return commits[:min(len(commits), maxCommits)], nil
}

func (i *Issuer) commitsOfPath(ctx context.Context, repo, path string, since time.Time) ([]Commit, error) {
	query := url.Values{"per_page": {strconv.Itoa(maxCommits)}}
	if path != "" {
		query.Set("path", path)
	}
	if !since.IsZero() {
		query.Set("since", since.UTC().Format(time.RFC3339))
	}
	page, _, err := getPage[github.RepositoryCommit](ctx, i, "repos/"+repo+"/commits?"+query.Encode())
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for _, found := range page {
		subject, _, _ := strings.Cut(found.GetCommit().GetMessage(), "\n")
		commits = append(commits, Commit{
			SHA:     found.GetSHA(),
			Subject: oneLine(strings.TrimSpace(subject)),
			URL:     found.GetHTMLURL(),
			Date:    found.GetCommit().GetCommitter().GetDate().UTC(),
		})
	}
	return commits, nil
}
