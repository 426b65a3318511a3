// Package backup reads and writes the backup file: JSON Lines of envelopes,
// the last of which holds the number of those before it.
package backup

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
)

// SchemaVersion is the version of every envelope that this code writes, and
// the highest that it reads.
const SchemaVersion = 1

// Prefix starts each line that [Write] writes.
const Prefix = `{"schemaVersion":`

// The kinds of record.
const (
	KindListing = "listing"
	KindPuzzle  = "puzzle"
	KindEntry   = "outbox"
	KindRun     = "run"
	kindEnd     = "end"
)

type end struct {
	Records *int `json:"records"`
}

// Store is a database that takes part in a backup.
type Store interface {
	Export(ctx context.Context, emit func(kind string, record []byte) error) error
	Check(ctx context.Context, kind string, record []byte) error
	Import(ctx context.Context, kind string, records [][]byte) (merged int, err error)
}

// Write streams the stores' records to w, and returns how many there were.
func Write(ctx context.Context, w io.Writer, stores ...Store) (records int, err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	line := func(kind string, payload []byte) error {
		_, err := fmt.Fprintf(out, `%s%d,"kind":%q,"payload":%s}`+"\n", Prefix, SchemaVersion, kind, payload)
		return err
	}
	for _, store := range stores {
		if err := store.Export(ctx, func(kind string, record []byte) error {
			if records++; ctx.Err() != nil {
				return ctx.Err()
			}
			return line(kind, record)
		}); err != nil {
			return 0, err
		}
	}
	count, _ := json.Marshal(end{&records})
	if err := line(kindEnd, count); err != nil {
		return 0, err
	}
	return records, out.Flush()
}
