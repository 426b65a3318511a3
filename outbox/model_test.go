package outbox_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

// The model is one map: for each key, the submission with the latest time, and
// on a tie the later. The server must end there, and never step back.
func TestAgreesWithModel(t *testing.T) {
	ctx, root := t.Context(), t.TempDir()
	Property(t, func(t *rapid.T) {
		path := filepath.Join(Must(os.MkdirTemp(root, "")), "outbox.db")
		store := Must(outbox.Open(ctx, path, nil))
		defer func() { _ = store.Close() }()
		q := outbox.NewQueue[string](store, "q")
		var (
			winners, stored = map[string]message{}, map[string]message{}
			saved           [][]byte
			faults          []string
		)
		handle := func(_ context.Context, e entry) outbox.Outcome {
			fault := "none"
			if len(faults) > 0 {
				fault, faults = faults[0], faults[1:]
			}
			switch fault {
			case "down":
				return down
			case "entry", "group", "everything":
				return outbox.Hold(outbox.Scope(fault), fault, "", time.Hour)
			}
			if e.At.Before(stored[e.Key].At) {
				t.Errorf("sent %v after %v", e, stored[e.Key])
			}
			if stored[e.Key] = (message{Key: e.Key, Group: e.Group, At: e.At, Payload: e.Payload}); fault == "lost reply" {
				return down
			}
			return outbox.Deliver()
		}

		for range rapid.IntRange(1, 25).Draw(t, "steps") {
			switch rapid.SampledFrom([]string{"submit", "submit", "submit", "flush", "requeue", "reopen", "export", "import"}).Draw(t, "step") {
			case "submit":
				key := rapid.SampledFrom([]string{"a1", "a2", "b1"}).Draw(t, "key")
				m := message{Key: key, Group: key[:1], At: time.Unix(rapid.Int64Range(1, 3).Draw(t, "at"), 0).UTC(), Payload: fmt.Sprint(rapid.Bool().Draw(t, "value"))}
				if Must(q.Enqueue(ctx, m)); !m.At.Before(winners[key].At) {
					winners[key] = m
				}
			case "flush":
				faults = rapid.SliceOfN(rapid.SampledFrom([]string{"none", "down", "lost reply", "entry", "group", "everything"}), 0, 3).Draw(t, "faults")
				Must(q.FlushAll(ctx, handle))
			case "requeue":
				_ = q.Requeue(ctx, rapid.Int64Range(1, 5).Draw(t, "id")) // refused unless it is the winner
			case "reopen":
				_ = store.Close()
				store = Must(outbox.Open(ctx, path, nil))
				q = outbox.NewQueue[string](store, "q")
			case "export":
				saved = nil
				Must(0, backup.StoreOf(store).Export(ctx, func(_ string, record []byte) error {
					saved = append(saved, slices.Clone(record))
					return nil
				}))
			case "import":
				Must(backup.StoreOf(store).Import(ctx, backup.KindEntry, saved))
			}
		}

		faults = nil
		Must(q.FlushAll(ctx, handle))
		stats := Must(q.Stats(ctx))
		if !maps.Equal(stored, winners) || stats.Pending() != 0 || stats.Delivered+stats.Superseded != len(Must(q.List(ctx, outbox.Filter{}))) {
			t.Fatalf("the server has %v, want %v; stats %+v", stored, winners, stats)
		}
	})
}
