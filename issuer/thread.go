package issuer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/go-github/v62/github"
)

const (
	// commentPages is how many pages are read at the end of a thread.
	commentPages = 2
	// raceWindow is longer than a reporter takes from its last look to its close.
	raceWindow = time.Minute
)

// thread is our issue and the marks on it, in the order of their writing.
type thread struct {
	issue *github.Issue // nil if there is none
	marks []mark
}

// latest returns the mark of the most recent check. That need not be the mark
// that was written last, since a report can wait in a queue.
func (t thread) latest() mark {
	latest := mark{Failing: t.issue != nil} // an issue that we took over stands for a failure
	for _, m := range t.marks {
		if !m.At.Before(latest.At) {
			latest = m
		}
	}
	return latest
}

// lastCheckBy returns the time of a reporter's latest mark, or the zero time.
func (t thread) lastCheckBy(reporter string) time.Time {
	var last time.Time
	for _, m := range t.marks {
		if reporter != "" && m.Reporter == reporter {
			last = later(last, m.At)
		}
	}
	return last
}

// hasReport takes the digest of a report's ID.
func (t thread) hasReport(report string) bool {
	return slices.ContainsFunc(t.marks, func(m mark) bool { return m.Report == report })
}

// unfiled drops the reports that a write has covered.
func (t thread) unfiled(reports []Report) []Report {
	for n, report := range slices.Backward(reports) {
		if t.hasReport(digest(report.ID)) {
			return reports[n+1:]
		}
	}
	return reports
}

// closedInARace reports that a reporter closed the issue for a recovery, without
// seeing a later failure that another was writing.
func (t thread) closedInARace() bool {
	latest := t.latest()
	if t.issue.GetStateReason() != closeAsDone.reason || !latest.Failing {
		return false
	}
	hasRecovery := slices.ContainsFunc(t.marks, func(m mark) bool { return !m.Failing })
	wasUnseen := t.issue.GetClosedAt().Sub(latest.written) < raceWindow
	return hasRecovery && wasUnseen
}

// canReopen reports whether a closed issue is still the place for reports. It
// is not if a person closed it while the check failed, or if it refuses comments.
func (t thread) canReopen(now time.Time) bool {
	closedByPerson := t.latest().Failing && !t.closedInARace()
	if t.issue == nil || closedByPerson {
		return false
	}
	hasNote := slices.ContainsFunc(t.marks, func(m mark) bool { return m.Note })
	refusesComments := t.issue.GetLocked() || hasNote
	return !refusesComments && now.Sub(t.issue.GetClosedAt().Time) <= reopenWithin
}

// readThread reads the marks on an issue, which may be nil.
func (f *filing) readThread(ctx context.Context, issue *github.Issue) (thread, error) {
	if issue == nil {
		return thread{}, nil
	}
	pages := (issue.GetComments() + pageSize - 1) / pageSize
	firstPage := max(pages-commentPages+1, 1)
	inComments, err := f.commentMarks(ctx, issue, firstPage)
	if err != nil {
		return thread{}, err
	}
	opening, notes := f.bodyMarks(issue)
	if firstPage > 1 {
		// A comment that was not read may hold another diagnosis, so let the next report be written.
		for n := range opening {
			opening[n].Diagnosis = ""
		}
	}
	return thread{issue: issue, marks: slices.Concat(opening, inComments, notes)}, nil
}

// bodyMarks returns the mark that an issue was opened with, and the notes added since.
func (i *Issuer) bodyMarks(issue *github.Issue) (opening, notes []mark) {
	for _, m := range i.marksIn(issue.GetBody()) {
		if m.Note && !isAfterWrite(m.At, issue.GetUpdatedAt().Time) {
			notes = append(notes, m)
		} else {
			opening = append(opening, m.writtenAt(issue.GetCreatedAt().Time))
		}
	}
	return opening, notes
}

func (f *filing) commentMarks(ctx context.Context, issue *github.Issue, firstPage int) ([]mark, error) {
	var marks []mark
	path := fmt.Sprintf("%s/comments?per_page=%d&page=%d", f.issuePath(issue.GetNumber()), pageSize, firstPage)
	err := each(ctx, f.Issuer, path, func(comment *github.IssueComment) error {
		found := f.marksIn(comment.GetBody())
		if len(found) == 0 {
			return nil
		}
		trusted, err := f.trusts(ctx, comment)
		if trusted {
			marks = append(marks, found[0].writtenAt(comment.GetCreatedAt().Time))
		}
		return err
	})
	return marks, err
}
