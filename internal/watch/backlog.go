package watch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/issuer"
	"github.com/miniwatch/miniwatch/outbox"
)

// Reasons that reports are held for.
const (
	reasonRateLimited = "rate_limited"
	reasonRefused     = "refused"
)

// refusalRecheck is how often settings that GitHub has refused are tried again.
const refusalRecheck = time.Hour

func (r *reporter) flush(ctx context.Context, queue *outbox.Queue[alert]) error {
	waiting := &backlog{reporter: r, queue: queue}
	delivered, err := queue.Flush(ctx, waiting.send)
	if err != nil || delivered == 0 {
		return err
	}
	// The one summary also covered the reports that were not due.
	_, err = queue.FlushAll(ctx, waiting.send)
	return err
}

// releaseHolds lifts the holds that a new token or repository may have cured. A rate limit stands.
func releaseHolds(ctx context.Context, queue *outbox.Queue[alert]) error {
	stats, err := queue.Stats(ctx)
	if err != nil {
		return err
	}
	for _, hold := range stats.Holds {
		if hold.Reason == reasonRateLimited {
			continue
		}
		if err := queue.Release(ctx, hold.Scope, ""); err != nil {
			return err
		}
	}
	return nil
}

// isRateLimited reports whether GitHub has told us to wait.
func (r *reporter) isRateLimited(ctx context.Context) bool {
	stats, _ := r.stats(ctx) // with no outbox there is no hold to know of
	return slices.ContainsFunc(stats.Holds, func(hold outbox.ActiveHold) bool {
		return hold.Reason == reasonRateLimited && hold.Binds(r.now())
	})
}

// backlog is one flush. It files all waiting reports as one summary when the
// queue hands it any of them, and then confirms each as it comes.
type backlog struct {
	reporter *reporter
	queue    *outbox.Queue[alert]
	filedTo  int64 // the id of the last entry that GitHub has
	failure  error
}

func (b *backlog) send(ctx context.Context, entry outbox.Entry[alert]) outbox.Outcome {
	if entry.ID > b.filedTo && b.failure == nil {
		b.failure = b.fileAll(ctx)
		if b.failure != nil && ctx.Err() == nil {
			b.reporter.log.Warn("a report waits for GitHub", "error", b.failure)
		}
	}
	if entry.ID <= b.filedTo {
		return outbox.Deliver()
	}

	refusal, answered := errors.AsType[*issuer.Error](b.failure)
	switch {
	case b.failure == nil:
		return outbox.Retry(errors.New("it was not among the reports filed"))
	case answered && !refusal.RetryAt.IsZero():
		return outbox.Hold(outbox.Everything, reasonRateLimited, refusal.Error(), refusal.RetryAt.Sub(b.reporter.now()))
	case answered && refusal.Refused():
		return outbox.Hold(outbox.Everything, reasonRefused, refusal.Error(), refusalRecheck)
	default:
		return outbox.Retry(b.failure)
	}
}

func (b *backlog) fileAll(ctx context.Context) error {
	entries, err := b.sinceOldestPending(ctx)
	if err != nil {
		return err
	}
	var reports []issuer.Report
	for _, entry := range entries {
		switch {
		case entry.State == outbox.Delivered:
			// Its summary covered those before it, though a crash kept us from noting that.
			reports = nil
			b.filedTo = entry.ID
		case entry.Readable:
			reports = append(reports, entry.Payload.Report)
		}
	}
	if len(reports) == 0 {
		return nil
	}
	if err := b.reporter.file(ctx, reports); err != nil {
		return err
	}
	b.filedTo = entries[len(entries)-1].ID
	return nil
}

// sinceOldestPending returns the oldest waiting report and all after it, in order.
func (b *backlog) sinceOldestPending(ctx context.Context) ([]outbox.Entry[alert], error) {
	pending, err := b.queue.List(ctx, outbox.Filter{States: outbox.SelectPending})
	if err != nil || len(pending) == 0 {
		return nil, err
	}
	oldest := slices.MinFunc(pending, func(a, b outbox.Entry[alert]) int { return cmp.Compare(a.ID, b.ID) })
	return b.queue.List(ctx, outbox.Filter{States: outbox.SelectCurrent, AfterID: oldest.ID - 1})
}
