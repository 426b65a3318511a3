package issuer

import (
	"context"
	"fmt"
	"slices"
)

// maxStateChanges bounds a race in which other reporters keep changing the state back.
const maxStateChanges = 3

// write puts an update on the issue that it belongs to.
func (f *filing) write(ctx context.Context, u update) error {
	issue := f.thread.issue
	if !isOpen(issue) && !f.thread.canReopen(f.clocks.gitHub) {
		return f.open(ctx, f.config.Intro, u)
	}
	if !isOpen(issue) && u.state.Failing {
		// First, so that a failure is never left on a closed issue.
		f.action = Reopened
		if err := f.setState(ctx, issue, reopen); err != nil {
			return err
		}
	}
	if f.action == None {
		f.action = Commented
	}
	err := f.comment(ctx, issue, f.marker(u.state)+compose("", u.reports))
	switch {
	case err == nil:
		return f.settle(ctx, u.state)
	case !isRejection(err):
		return err
	case slices.ContainsFunc(u.reports, isFailure):
		return f.replace(ctx)
	}
	return f.noteRecovery(ctx, u)
}

// open writes an update as a new issue.
func (f *filing) open(ctx context.Context, intro string, u update) error {
	f.action = Opened
	created, err := f.createIssue(ctx, f.marker(u.state)+compose(intro, u.reports))
	if err != nil {
		return err
	}
	f.thread = thread{issue: created}
	// Another reporter may have opened one in the same moment. The lower number stays.
	first, err := f.findIssue(ctx)
	if err != nil {
		return err
	}
	if isOpen(first) && first.GetNumber() < created.GetNumber() {
		f.action = None
		return f.run(ctx)
	}
	return f.settle(ctx, u.state)
}

// replace opens a new issue for a failure, as ours refuses comments: it is locked, say, or full.
func (f *filing) replace(ctx context.Context) error {
	// Another reporter may have just written the last comment that it took.
	if err := f.reread(ctx); err != nil {
		return err
	}
	u := f.plan()
	if len(u.reports) == 0 {
		return f.settle(ctx, u.state)
	}
	old := f.thread.issue
	wasOpen := isOpen(old)
	if wasOpen {
		if err := f.setState(ctx, old, closeAsReplaced); err != nil {
			return err
		}
	}
	intro := fmt.Sprintf("%s\n\nThis follows #%d, which takes no more comments.", f.config.Intro, old.GetNumber())
	err := f.open(ctx, intro, u)
	hasNoSuccessor := f.thread.issue == old
	if wasOpen && hasNoSuccessor && isRejection(err) {
		// The check still fails. The first error is the one to tell, whatever comes of this.
		_ = f.setState(ctx, old, reopen)
	}
	return err
}

// noteRecovery closes an issue that refuses comments. It first adds the recovery
// to the body if it can, or the issue would look as if a person had closed it.
func (f *filing) noteRecovery(ctx context.Context, u update) error {
	u.state.Note = true
	recovery := u.reports[len(u.reports)-1]
	err := f.appendToBody(ctx, f.thread.issue, f.marker(u.state)+status(recovery))
	if err != nil && !isRejection(err) {
		return err
	}
	return f.settle(ctx, u.state)
}

// settle opens or closes the issue to suit its latest check, which is ours or a
// later one. It looks again after each change, so that of two reporters who
// write at once, the last to finish sees what both wrote.
func (f *filing) settle(ctx context.Context, ours mark) error {
	for range maxStateChanges {
		if err := f.reread(ctx); err != nil {
			return err
		}
		if !f.thread.hasReport(ours.Report) { // GitHub refused it, or does not show it yet
			f.thread.marks = append(f.thread.marks, ours)
		}
		isFailing := f.thread.latest().Failing
		if isOpen(f.thread.issue) == isFailing {
			return nil
		}
		change := closeAsDone
		f.action = Closed
		if isFailing {
			change = reopen
			f.action = Reopened
		}
		if err := f.setState(ctx, f.thread.issue, change); err != nil {
			return err
		}
	}
	return nil
}

// reread reads the thread again. If the issue is too new to be found, what we know of it stands.
func (f *filing) reread(ctx context.Context) error {
	issue, err := f.getIssue(ctx, f.thread.issue.GetNumber())
	if isGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	f.thread, err = f.readThread(ctx, issue)
	return err
}
