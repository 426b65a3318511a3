package outbox_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

// flushAndDie ends a flush inside its first attempt, with no chance to record it, as a kill does.
func flushAndDie(ctx context.Context, q *outbox.Queue[string], lastAct func(entry)) {
	var sender sync.WaitGroup
	sender.Go(func() {
		Must(q.FlushAll(ctx, func(_ context.Context, e entry) outbox.Outcome {
			lastAct(e)
			runtime.Goexit()
			return outbox.Deliver()
		}))
	})
	sender.Wait()
}

var unknownOutcomes = map[string]func(*machine){
	"lost answer": func(m *machine) { m.flush(down) },
	"panic": func(m *machine) {
		Must(m.Flush(m.t.Context(), func(context.Context, entry) outbox.Outcome { panic("boom") }))
	},
	"cancelled": func(m *machine) {
		ctx, cancel := context.WithCancel(m.t.Context())
		_, err := m.Flush(ctx, func(context.Context, entry) outbox.Outcome {
			cancel()
			return outbox.Retry(ctx.Err())
		})
		Equal(m.t, "error", err, context.Canceled)
		Equal(m.t, "states", m.states(), []string{"queued:"})
	},
	"killed": func(m *machine) { flushAndDie(m.t.Context(), m.Queue, func(entry) {}) },
}

func TestWinnerIsSentOnceMoreWhenTheDoubtHasPassed(t *testing.T) {
	t.Parallel()
	for name, attempt := range unknownOutcomes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t)
			m.submit("old")
			attempt(m)
			m.restart()
			m.submit("new")
			Equal(t, "sent at once", m.deliver(), []string{"new"})
			Equal(t, "states meanwhile", m.states(), []string{"superseded:", "delivered:"})
			Equal(t, "resends", m.stats().Resends, 1)
			winner := Must(m.List(t.Context(), outbox.Filter{}))[1]
			Equal(t, "ResendAt", winner.ResendAt, Time(noon).Add(outbox.DoubtPeriod))

			m.restart()
			m.clock.Advance(outbox.DoubtPeriod - time.Second)
			Equal(t, "sent early", m.deliver(), nil)
			m.clock.Advance(time.Second)
			Equal(t, "sent afterwards", m.deliver(), []string{"new"})
			m.clock.Advance(time.Hour)
			Equal(t, "sent later", m.deliver(), nil)
			Equal(t, "resends at the end", m.stats().Resends, 0)
		})
	}
}

func TestAClearFailureLeavesNoDoubt(t *testing.T) {
	t.Parallel()
	for _, answer := range []outbox.Outcome{refused, outbox.Reject("", ""), outbox.Hold(outbox.ThisEntry, "", "", 0)} {
		m := newMachine(t)
		m.submit("old")
		m.flush(answer)
		m.submit("new")
		Equal(t, "sent", m.deliver(), []string{"new"})
		Equal(t, "resends", m.stats().Resends, 0)
	}
}

func TestNoResendUnlessAnotherWinnerWasDeliveredWithinTheDoubt(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.submit("old")
	m.flush(down)
	m.clock.Advance(time.Minute)
	Equal(t, "the retry", m.deliver(), []string{"old"})
	Equal(t, "resends of the entry in doubt", m.stats().Resends, 0)

	m.clock.Advance(outbox.DoubtPeriod)
	m.submit("new")
	Equal(t, "the correction", m.deliver(), []string{"new"})
	Equal(t, "resends of a later winner", m.stats().Resends, 0)
}

func TestDroppingAnEntryInDoubtSendsTheOneBeforeItAgain(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.submit("right")
	m.deliver()
	wrong := m.submit("wrong")
	m.flush(down)
	m.clock.Advance(24 * time.Hour)
	OK(t, m.Drop(t.Context(), wrong.ID))
	Equal(t, "sent", m.deliver(), []string{"right"})
}

// inDoubt returns a machine whose entry "new" is delivered, and is to be sent again.
func inDoubt(t *testing.T) *machine {
	m := newMachine(t)
	m.submit("old")
	m.flush(down)
	m.submit("new")
	m.deliver()
	return m
}

func TestAFailedResendStaysDeliveredAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	m := inDoubt(t)
	for _, answer := range []outbox.Outcome{
		down,
		outbox.Hold(outbox.ThisEntry, "", "", time.Minute),
		outbox.Hold(outbox.Everything, "", "", time.Minute),
		outbox.Reject("", ""),
	} {
		m.clock.Advance(time.Hour)
		Equal(t, "purged", Must(m.Purge(t.Context(), m.clock.Now())), 0)
		Equal(t, "sent", m.flush(answer), []string{"new"})
		Equal(t, "states", m.states(), []string{"superseded:", "delivered:"})
	}
	Equal(t, "resends after a rejection", m.stats().Resends, 0)
}

func TestAPersonNeedNotWaitForTheResend(t *testing.T) {
	t.Parallel()
	m := inDoubt(t)
	s := &server{}
	Equal(t, "first deliveries", Must(m.FlushAll(t.Context(), s.handle)), 0)
	Equal(t, "sent by FlushAll", s.seen, []string{"new"})
	m.submit("new")
	Equal(t, "sent when submitted again", m.deliver(), []string{"new"})
	m.clock.Advance(outbox.DoubtPeriod)
	Equal(t, "sent afterwards", m.deliver(), []string{"new"})
}

func TestABackupCarriesTheResend(t *testing.T) {
	t.Parallel()
	records := inDoubt(t).export()
	restored := newMachine(t)
	restored.merge(records)
	Equal(t, "exported again", restored.export(), records)
	restored.clock.Advance(outbox.DoubtPeriod)
	Equal(t, "sent", restored.deliver(), []string{"new"})
	Equal(t, "merged again", restored.merge(records), 0)
	Equal(t, "sent again", restored.deliver(), nil)
}

func TestRunWakesForAResend(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		q := filled(t, "old")
		s := &server{answers: map[string]outbox.Outcome{"old": down}}
		Must(q.Flush(t.Context(), s.handle))
		Must(q.Enqueue(t.Context(), message{Key: "old", Payload: "new"}))
		ctx, cancel := context.WithTimeout(t.Context(), outbox.DoubtPeriod+time.Second)
		defer cancel()
		Equal(t, "error", q.Run(ctx, s.handle), context.DeadlineExceeded)
		Equal(t, "sent", s.seen, []string{"old", "new", "new"})
	})
}
