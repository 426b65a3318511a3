package issuer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
)

const (
	// lookBack is how long a closed issue is remembered: longer than a monthly schedule's gap.
	lookBack = 32 * 24 * time.Hour
	// Beyond the list's newest issue, at most maxUnlisted numbers are read, and
	// none after maxUnused in a row are not found. One alone may be a discussion's.
	maxUnlisted = 50
	maxUnused   = 3
)

// findIssue returns our first open issue, or else the one that was closed last,
// or nil. It closes the other open ones as duplicates.
func (f *filing) findIssue(ctx context.Context) (*github.Issue, error) {
	ours, err := f.ourIssues(ctx)
	if err != nil {
		return nil, err
	}
	var open, closed []*github.Issue
	for _, issue := range ours {
		if isOpen(issue) {
			open = append(open, issue)
		} else if issue.GetStateReason() != closeAsCopy.reason {
			closed = append(closed, issue)
		}
	}
	switch {
	case len(open) > 0:
		return open[0], f.closeDuplicates(ctx, open[0], open[1:])
	case len(closed) > 0:
		return slices.MaxFunc(closed, byClosing), nil
	}
	return nil, nil
}

func byClosing(a, b *github.Issue) int {
	return cmp.Or(a.GetClosedAt().Compare(b.GetClosedAt().Time), cmp.Compare(a.GetNumber(), b.GetNumber()))
}

func (i *Issuer) closeDuplicates(ctx context.Context, original *github.Issue, duplicates []*github.Issue) error {
	for _, duplicate := range duplicates {
		err := i.setState(ctx, duplicate, closeAsCopy)
		if statusOf(err) == http.StatusForbidden {
			continue // it is another reporter's to close, and must not hold up this report
		}
		if err != nil {
			return err
		}
		// Only a courtesy: the issue is closed, and may be locked.
		_ = i.comment(ctx, duplicate, fmt.Sprintf("Duplicate of #%d", original.GetNumber()))
	}
	return nil
}

// ourIssues returns our open and recent issues as they are now, by number.
// GitHub's list can lag behind writes, so it is used only to find numbers, and
// the numbers after its newest are tried too. Search would lag further.
func (f *filing) ourIssues(ctx context.Context) ([]*github.Issue, error) {
	newest, err := f.readNewest(ctx)
	if err != nil {
		return nil, err
	}
	numbers, err := f.listedNumbers(ctx)
	if err != nil {
		return nil, err
	}
	if err := f.addUnlisted(ctx, numbers, newest); err != nil {
		return nil, err
	}
	var ours []*github.Issue
	for _, number := range slices.Sorted(maps.Keys(numbers)) {
		issue, err := f.getIssue(ctx, number)
		if isGone(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		ours = append(ours, issue)
	}
	return ours, nil
}

// readNewest returns the highest number on the list, or 0. It also reads GitHub's clock.
func (f *filing) readNewest(ctx context.Context) (int, error) {
	page, header, err := getPage[github.Issue](ctx, f.Issuer, f.repo+"/issues?state=all&per_page=1")
	if err != nil {
		return 0, err
	}
	f.clocks = readClocks(header, f.config.Now())
	if len(page) == 0 {
		return 0, nil
	}
	return page[0].GetNumber(), nil
}

// numberSet holds the numbers of issues that are ours.
type numberSet map[int]bool

func (f *filing) addIfOurs(ctx context.Context, numbers numberSet, issue *github.Issue) error {
	isOurs, err := f.isOurs(ctx, issue)
	if isOurs {
		numbers[issue.GetNumber()] = true
	}
	return err
}

func (f *filing) listedNumbers(ctx context.Context) (numberSet, error) {
	numbers := numberSet{}
	add := func(issue *github.Issue) error { return f.addIfOurs(ctx, numbers, issue) }
	// The second list has all states, or an issue that changes between the two would be on neither.
	for _, query := range []string{"state=open", "state=all&since=" + f.recentSince().UTC().Format(time.RFC3339)} {
		path := fmt.Sprintf("%s/issues?per_page=%d&%s", f.repo, pageSize, query)
		if err := each(ctx, f.Issuer, path, add); err != nil {
			return nil, err
		}
	}
	return numbers, nil
}

// recentSince returns from when on a closed issue matters. To passes alone it
// does only if it may have been reopened.
func (f *filing) recentSince() time.Time {
	if !slices.ContainsFunc(f.reports, isFailure) {
		return f.clocks.gitHub.Add(-reopenWithin - 24*time.Hour)
	}
	return f.clocks.convert(f.reports[0].At).Add(-lookBack)
}

// addUnlisted adds the issues that are too new for the list.
func (f *filing) addUnlisted(ctx context.Context, numbers numberSet, newest int) error {
	opened := f.lastOpenedNumber()
	if opened > newest {
		numbers[opened] = true
	}
	unused := 0
	for number := newest + 1; number <= newest+maxUnlisted && unused < maxUnused; number++ {
		issue, err := f.getIssue(ctx, number)
		if statusOf(err) == http.StatusNotFound {
			unused++
			continue
		}
		unused = 0
		if isGone(err) || statusOf(err) == http.StatusForbidden {
			continue // it was deleted, or is a pull request that the token may not read
		}
		if err != nil {
			return err
		}
		if err := f.addIfOurs(ctx, numbers, issue); err != nil {
			return err
		}
	}
	return nil
}
