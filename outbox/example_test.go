package outbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/miniwatch/miniwatch/outbox"
)

func exampleStore() (store *outbox.Store, cleanUp func()) {
	dir, _ := os.MkdirTemp("", "outbox")
	store, err := outbox.Open(context.Background(), filepath.Join(dir, "outbox.db"), nil)
	if err != nil {
		log.Fatal(err)
	}
	return store, func() { _ = errors.Join(store.Close(), os.RemoveAll(dir)) }
}

func Example() {
	ctx := context.Background()
	store, cleanUp := exampleStore()
	defer cleanUp()

	scores := outbox.NewQueue[int](store, "scores")
	first := outbox.Message[int]{Key: "level-1", Payload: 40}
	better := outbox.Message[int]{Key: "level-1", Payload: 42}
	if _, err := scores.Enqueue(ctx, first, better); err != nil {
		log.Fatal(err)
	}

	up := false
	send := func(_ context.Context, entry outbox.Entry[int]) outbox.Outcome {
		if !up {
			return outbox.Retry(errors.New("the server is down"))
		}
		fmt.Println("sent", entry.Key, entry.Payload)
		return outbox.Deliver()
	}
	fmt.Println(scores.Flush(ctx, send))
	up = true
	fmt.Println(scores.FlushAll(ctx, send))
	// Output:
	// 0 <nil>
	// sent level-1 42
	// 1 <nil>
}

func ExampleQueue_EnqueueAll() {
	ctx := context.Background()
	store, cleanUp := exampleStore()
	defer cleanUp()

	words := outbox.NewQueue[string](store, "words")
	ids, err := words.EnqueueAll(ctx, func(yield func(outbox.Message[string], error) bool) {
		for word := range strings.FieldsSeq("any number of words") {
			if !yield(outbox.Message[string]{Payload: word}, nil) {
				return
			}
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	for entry, err := range words.EntriesByID(ctx, ids.All()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(entry.ID, entry.Payload, entry.State)
	}
	// Output:
	// 1 any queued
	// 2 number queued
	// 3 of queued
	// 4 words queued
}

// LapV0 is the payload as it was first written, with no version.
type LapV0 struct {
	Time int `json:"time"`
}

// Lap is the payload today. Version 1 renamed time to seconds, and version 2
// changed those to milliseconds.
type Lap struct {
	Millis int `json:"millis"`
}

func (Lap) PayloadVersion() int { return 2 }

func (Lap) Migrate(data json.RawMessage, fromVersion int) (json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return nil, err
	}
	if fromVersion < 1 {
		fmt.Println("0 → 1")
		fields["seconds"] = fields["time"]
		delete(fields, "time")
	}
	if fromVersion < 2 {
		fmt.Println("1 → 2")
		var seconds int
		if err := json.Unmarshal(fields["seconds"], &seconds); err != nil {
			return nil, err
		}
		fields["millis"] = fmt.Append(nil, seconds*1000)
		delete(fields, "seconds")
	}
	return json.Marshal(fields)
}

func ExampleMigrator() {
	ctx := context.Background()
	store, cleanUp := exampleStore()
	defer cleanUp()

	oldLaps := outbox.NewQueue[LapV0](store, "laps")
	if _, err := oldLaps.Enqueue(ctx, outbox.Message[LapV0]{Payload: LapV0{Time: 91}}); err != nil {
		log.Fatal(err)
	}
	laps := outbox.NewQueue[Lap](store, "laps")
	for range 2 { // the first load writes the upgrade back
		entries, err := laps.List(ctx, outbox.Filter{})
		fmt.Println(entries[0].Payload.Millis, err)
	}
	// Output:
	// 0 → 1
	// 1 → 2
	// 91000 <nil>
	// 91000 <nil>
}
