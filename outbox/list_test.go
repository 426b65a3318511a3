package outbox_test

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

// numbered yields messages whose keys and payloads count from 1.
func numbered(count int) iter.Seq2[message, error] {
	return func(yield func(message, error) bool) {
		for n := 1; n <= count; n++ {
			if !yield(message{Key: fmt.Sprint(n), Payload: fmt.Sprint(n)}, nil) {
				return
			}
		}
	}
}

func TestFiltersPickTheSameForListAndEntries(t *testing.T) {
	t.Parallel()
	q := filled(t, "a1", "a2", "b1", "b2", "b3", "c1")
	s := &server{answers: map[string]outbox.Outcome{
		"a2": outbox.Hold(outbox.ThisEntry, "", "", time.Hour),
		"b1": outbox.Reject("", ""),
		"b2": refused,
		"c1": outbox.Reject("", ""),
	}}
	Must(q.Flush(t.Context(), s.handle))
	Must(q.Enqueue(t.Context(), message{Key: "a1", Group: "a"}, message{Key: "b2", Group: "b"}))
	OK(t, q.Drop(t.Context(), 6))

	for _, c := range []struct {
		filter outbox.Filter
		want   []int64
	}{
		{filter: outbox.Filter{}, want: []int64{1, 2, 3, 4, 5, 7, 8}},
		{filter: outbox.Filter{States: outbox.SelectUndelivered}, want: []int64{2, 3, 4, 7, 8}},
		{filter: outbox.Filter{States: outbox.SelectCurrent}, want: []int64{1, 2, 5, 7, 8}},
		{filter: outbox.Filter{States: outbox.SelectLatest}, want: []int64{2, 5, 7, 8}},
		{filter: outbox.Filter{States: outbox.SelectPending}, want: []int64{2, 7, 8}},
		{filter: outbox.Filter{States: outbox.SelectRejected}, want: []int64{3}},
		{filter: outbox.Filter{States: outbox.SelectPending, AfterID: 2, Limit: 1}, want: []int64{7}},
		{filter: outbox.Filter{NewestFirst: true, BeforeID: 7, Limit: 2}, want: []int64{5, 4}},
		{filter: outbox.Filter{Group: "a"}, want: []int64{1, 2, 7}},
		{filter: outbox.Filter{Key: "a1", States: outbox.SelectLatest}, want: []int64{7}},
		{filter: outbox.Filter{KeyPrefix: "b", NewestFirst: true}, want: []int64{8, 5, 4, 3}},
		{filter: outbox.Filter{IDs: []int64{7, 6, 2}}, want: []int64{2, 7}},
		{filter: outbox.Filter{IDs: []int64{}}, want: nil},
	} {
		var listed []int64
		for _, e := range Must(q.List(t.Context(), c.filter)) {
			listed = append(listed, e.ID)
		}
		Equal(t, fmt.Sprintf("List of %+v", c.filter), listed, c.want)
		Equal(t, fmt.Sprintf("Entries of %+v", c.filter), idsOf(q.Entries(t.Context(), c.filter)), c.want)
	}
	ids := slices.Values([]int64{7, 6, 99, 2, 7})
	Equal(t, "by ID", idsOf(q.EntriesByID(t.Context(), ids)), []int64{7, 2, 7})
}

func TestManyEntriesComeBackInOrder(t *testing.T) {
	t.Parallel()
	count := Size(600, 70_000)
	m := newMachine(t)
	ids := Must(m.EnqueueAll(t.Context(), numbered(count)))
	Equal(t, "IDs", ids.Len(), count)
	Equal(t, "queued", m.stats().Queued, count)

	n := 0
	for e, err := range m.EntriesByID(t.Context(), ids.All()) {
		n++
		Equal(t, "payload", Must(e, err).Payload, fmt.Sprint(n))
	}
	Equal(t, "entries", n, count)

	want := slices.Collect(ids.All())
	again := Must(m.EnqueueAll(t.Context(), numbered(count)))
	Equal(t, "IDs of repeats", slices.Collect(again.All()), want)
	Equal(t, "pending", idsOf(m.Entries(t.Context(), outbox.Filter{States: outbox.SelectPending})), want)
	slices.Reverse(want)
	Equal(t, "newest first", idsOf(m.Entries(t.Context(), outbox.Filter{NewestFirst: true})), want)
}

func TestLargePayloadsEndAPageEarly(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	large := message{Payload: strings.Repeat("x", outbox.MaxPayload/2)}
	Must(m.Enqueue(t.Context(), large, large, message{}))
	ids := slices.Values([]int64{1, 99, 2, 3, 1})
	Equal(t, "entries", idsOf(m.EntriesByID(t.Context(), ids)), []int64{1, 2, 3, 1})
}

func TestEntriesHoldsNoConnectionBetweenPages(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	Must(m.EnqueueAll(t.Context(), numbered(300)))
	n := 0
	for _, err := range m.Entries(t.Context(), outbox.Filter{}) {
		if err != nil {
			Fails(t, err, "not open")
			break
		}
		n++
		OK(t, m.store.Close()) // would wait for ever for a connection that the list held
	}
	Equal(t, "only the first page was read", n > 0 && n < 300, true)
}

func TestEnqueueAllIsAllOrNothingAndBlocksNoWriter(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	broken := errors.New("the input broke off")
	_, err := m.EnqueueAll(t.Context(), func(yield func(message, error) bool) {
		numbered(600)(yield)
		m.submit("meanwhile")
		yield(message{}, broken)
	})
	Equal(t, "error", err, broken)
	Equal(t, "states", m.states(), []string{"queued:"})
	for _, file := range Must(os.ReadDir(m.dir)) {
		Contains(t, file.Name(), "outbox.db")
	}
}

func TestChangesNameTheKeysToReadAgain(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	q := filled(t, "a1", "a2", "a3", "a4", "b1")
	var mark outbox.Mark
	look := func() string {
		changes := Must(q.Changes(ctx, "a", mark))
		mark = changes.Mark
		if changes.All {
			return "all"
		}
		return strings.Join(changes.Keys, " ")
	}
	Equal(t, "at first", look(), "all")
	Equal(t, "after nothing", look(), "")

	Must(q.Enqueue(ctx, message{Key: "a1", Group: "a"}, message{Key: "b1", Group: "b"}))
	Equal(t, "after corrections", look(), "a1")
	OK(t, q.Drop(ctx, 2))
	Equal(t, "after a drop", look(), "a2")
	OK(t, q.Amend(ctx, 3, message{Key: "a5", Group: "a"}))
	Equal(t, "after an amendment", look(), "a3 a5")
	s := &server{answers: map[string]outbox.Outcome{"a4": outbox.Reject("", "")}}
	Must(q.Flush(ctx, s.handle))
	Equal(t, "after deliveries and a rejection", look(), "a4")
	OK(t, q.Requeue(ctx, 4))
	Equal(t, "after a requeue", look(), "a4")
	Must(q.Purge(ctx, time.Now().Add(time.Hour)))
	Equal(t, "after a purge", look(), "all")

	q = filled(t, "a1", "a2", "a3", "a4", "b1")
	Equal(t, "in another file", look(), "all")
}

func TestChangesNoticeAFileThatWasRolledBack(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.submit("first")
	OK(t, m.store.Close())
	earlier := t.TempDir()
	OK(t, os.CopyFS(earlier, os.DirFS(m.dir)))
	m.restart()
	Must(m.Enqueue(t.Context(), message{Key: "lost"}))
	mark := Must(m.Changes(t.Context(), "", "")).Mark

	m.dir = earlier
	m.restart()
	Must(m.Enqueue(t.Context(), message{Key: "other"}))
	Equal(t, "all", Must(m.Changes(t.Context(), "", mark)).All, true)
}
