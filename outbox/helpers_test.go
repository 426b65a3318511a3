package outbox_test

import (
	"context"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

type (
	message = outbox.Message[string]
	entry   = outbox.Entry[string]
)

const noon = "2026-12-15T12:00:00Z"

var (
	// down is a failure whose outcome is unknown, and refused one that cannot have landed.
	down    = outbox.Retry(errors.New("down"))
	refused = outbox.Retry(errors.New("connection refused")).NotSent()
)

func open(t *testing.T, dir string) *outbox.Store {
	return openWithClock(t, dir, nil)
}

func openWithClock(t *testing.T, dir string, now func() time.Time) *outbox.Store {
	store := Must(outbox.Open(t.Context(), filepath.Join(dir, "outbox.db"), now))
	t.Cleanup(func() { OK(t, store.Close()) })
	return store
}

// filled returns a queue of payloads, each its own key, and grouped by its first letter.
func filled(t *testing.T, payloads ...string) *outbox.Queue[string] {
	q := outbox.NewQueue[string](open(t, t.TempDir()), "q")
	var messages []message
	for _, payload := range payloads {
		messages = append(messages, message{Key: payload, Group: payload[:1], Payload: payload})
	}
	Must(q.Enqueue(t.Context(), messages...))
	return q
}

func states[T any](t *testing.T, q *outbox.Queue[T]) (states []string) {
	for _, e := range Must(q.List(t.Context(), outbox.Filter{})) {
		states = append(states, string(e.State)+":"+e.Reason)
	}
	return states
}

func idsOf(entries iter.Seq2[entry, error]) (ids []int64) {
	for e, err := range entries {
		ids = append(ids, Must(e, err).ID)
	}
	return ids
}

// server delivers every payload but those that it has another answer for. "*" stands for any.
type server struct {
	answers map[string]outbox.Outcome
	seen    []string
}

func (s *server) handle(_ context.Context, e entry) outbox.Outcome {
	s.seen = append(s.seen, e.Payload)
	if e.Payload == "panic" {
		panic("boom")
	}
	for _, key := range []string{e.Payload, "*"} {
		if outcome, ok := s.answers[key]; ok {
			return outcome
		}
	}
	return outbox.Deliver()
}

// machine is a data directory with a clock that the test sets. It starts at noon.
type machine struct {
	*outbox.Queue[string]
	t     *testing.T
	dir   string
	clock *Clock
	store *outbox.Store
}

func newMachine(t *testing.T) *machine {
	m := &machine{t: t, dir: t.TempDir(), clock: NewClock(noon)}
	m.restart()
	return m
}

func (m *machine) restart() {
	OK(m.t, m.store.Close())
	m.store = openWithClock(m.t, m.dir, m.clock.Now)
	m.Queue = outbox.NewQueue[string](m.store, "q")
}

// submit enqueues payload under the key "k", at the machine's time.
func (m *machine) submit(payload string) entry {
	return m.submitAt(m.clock.Now(), payload)
}

func (m *machine) submitAt(at time.Time, payload string) entry {
	return Must(m.Enqueue(m.t.Context(), message{Key: "k", At: at, Payload: payload}))[0]
}

// flush gives one answer to all that is due, and returns what was sent.
func (m *machine) flush(answer outbox.Outcome) []string {
	s := &server{answers: map[string]outbox.Outcome{"*": answer}}
	Must(m.Flush(m.t.Context(), s.handle))
	return s.seen
}

func (m *machine) deliver() []string { return m.flush(outbox.Deliver()) }

func (m *machine) states() []string { return states(m.t, m.Queue) }

func (m *machine) stats() outbox.Stats { return Must(m.Stats(m.t.Context())) }

func (m *machine) export() [][]byte { return export(m.t.Context(), m.store) }

func (m *machine) merge(records [][]byte) (merged int) {
	return Must(merge(m.t.Context(), m.store, records))
}

func export(ctx context.Context, store *outbox.Store) (records [][]byte) {
	Must(0, backup.StoreOf(store).Export(ctx, func(_ string, record []byte) error {
		records = append(records, slices.Clone(record))
		return nil
	}))
	return records
}

// merge checks and imports records, as a backup's reader does.
func merge(ctx context.Context, store *outbox.Store, records [][]byte) (merged int, err error) {
	view := backup.StoreOf(store)
	for _, record := range records {
		if err := view.Check(ctx, backup.KindEntry, record); err != nil {
			return 0, err
		}
	}
	return view.Import(ctx, backup.KindEntry, records)
}
