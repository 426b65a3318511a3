package outbox_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

const day = 24 * time.Hour

// Each submits "wrong" with a time that is a day ahead, and leaves the clock right.
var wrongTimes = map[string]func(*machine){
	"typed": func(m *machine) { m.submitAt(m.clock.Now().Add(day), "wrong") },
	"from a fast clock": func(m *machine) {
		m.clock.Advance(day)
		m.submit("wrong")
		m.clock.Advance(-day)
	},
}

func latest(m *machine) string {
	return Must(m.List(m.t.Context(), outbox.Filter{States: outbox.SelectLatest}))[0].Payload
}

func TestATimeAheadDoesNotBeatItsCorrection(t *testing.T) {
	t.Parallel()
	for name, submitWrong := range wrongTimes {
		for _, delivered := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", delivered ", delivered), func(t *testing.T) {
				t.Parallel()
				m := newMachine(t)
				submitWrong(m)
				if delivered {
					m.deliver()
				}
				before := m.export()
				m.submitAt(m.clock.Now().Add(-time.Hour), "right")
				after := m.export()

				m.clock.Advance(2 * day)
				m.merge(before)
				restored := newMachine(t)
				restored.clock.Advance(2 * day)
				restored.merge(before)
				restored.merge(after)
				for _, m := range []*machine{m, restored} {
					Equal(t, "sent", m.deliver(), []string{"right"})
					Equal(t, "latest", latest(m), "right")
					Equal(t, "resends", m.stats().Resends, 0)
					Equal(t, "an older one", m.submitAt(Time(noon).Add(-day), "older").State, outbox.Superseded)
				}
			})
		}
	}
}

func TestACorrectionMadeElsewhereWinsEitherWayRound(t *testing.T) {
	t.Parallel()
	// The fast machine submits last, since a fast clock also makes later stamps.
	right := newMachine(t)
	right.submit("right")
	fast := newMachine(t)
	wrongTimes["from a fast clock"](fast)

	fromRight := right.export()
	right.merge(fast.export())
	fast.merge(fromRight)
	for _, m := range []*machine{right, fast} {
		m.clock.Advance(2 * day)
		Equal(t, "sent", m.deliver(), []string{"right"})
	}
}

func TestACorrectionUnderAFastClockStillWinsWhenRestored(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.submit("first")
	m.deliver()
	restored := newMachine(t)
	restored.merge(m.export())
	m.clock.Advance(day)
	m.submit("second")
	restored.merge(m.export())
	Equal(t, "sent", restored.deliver(), []string{"second"})
}

func TestTheRightEntryIsSentAgainOverOneWhoseTimeProvedWrong(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.submit("best")
	m.deliver()
	wrongTimes["typed"](m)
	m.deliver()
	m.submitAt(Time(noon).Add(-time.Hour), "older")
	Equal(t, "sent", m.deliver(), []string{"best"})
}

func TestAWaitSetUnderAFastClockKeepsNothingWaiting(t *testing.T) {
	t.Parallel()
	for _, answer := range []outbox.Outcome{
		down,
		down.After(time.Hour),
		outbox.Hold(outbox.ThisEntry, "", "", time.Minute),
		outbox.Hold(outbox.ThisGroup, "", "", time.Minute),
		outbox.Hold(outbox.Everything, "", "", time.Minute),
	} {
		m := newMachine(t)
		m.submit("x")
		m.clock.Advance(time.Hour)
		m.flush(answer)
		m.clock.Advance(-time.Hour)
		Equal(t, "sent", m.flush(answer), []string{"x"})
		Equal(t, "sent again at once", m.flush(answer), nil)
		for _, hold := range m.stats().Holds {
			Equal(t, "since", hold.Since, Time(noon))
		}
	}
}

func TestADoubtNotedUnderAFastClockLastsItsUsualTime(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.submit("old")
	m.clock.Advance(day)
	m.flush(down)
	m.clock.Advance(-day)
	m.submit("new")
	m.deliver()
	m.clock.Advance(outbox.DoubtPeriod)
	Equal(t, "sent", m.deliver(), []string{"new"})
	Equal(t, "resends", m.stats().Resends, 0)
}

func TestABackupFromAFastClockUndoesNoLaterDrop(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	id := m.submit("x").ID
	m.clock.Advance(day)
	m.flush(down)
	fromFastClock := m.export()
	m.clock.Advance(-day)
	OK(t, m.Drop(t.Context(), id))

	Equal(t, "merged", m.merge(fromFastClock), 0)
	m.clock.Advance(2 * day)
	Equal(t, "merged when the clock has passed it", m.merge(fromFastClock), 0)
}

func TestADropBeatsARetryWhicheverClockWasFast(t *testing.T) {
	t.Parallel()
	for _, fast := range []string{"dropper", "retrier"} {
		dropper := newMachine(t)
		retrier := newMachine(t)
		id := dropper.submit("x").ID
		retrier.merge(dropper.export())

		fastClock := map[string]*Clock{"dropper": dropper.clock, "retrier": retrier.clock}[fast]
		fastClock.Advance(day)
		OK(t, dropper.Drop(t.Context(), id))
		retrier.flush(down)
		fastClock.Advance(-day)

		dropper.merge(retrier.export())
		retrier.merge(dropper.export())
		Equal(t, "states with a fast "+fast, append(dropper.states(), retrier.states()...), nil)
	}
}
