package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const (
	maxLine = 32 << 20
	// A batch is one transaction, short enough not to hold up a running daemon.
	batchRecords = 1000
	batchBytes   = 4 << 20
)

// LineError is a fault in the file. Nothing has been imported.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string {
	return fmt.Sprintf("line %d: %v; nothing was imported", e.Line, e.Err)
}

// Unwrap returns the fault. One that has no kind of its own is [miniwatch.Corrupt].
func (e *LineError) Unwrap() []error { return []error{e.Err, miniwatch.Corrupt} }

// Tally counts what [Merge] did.
type Tally struct {
	Records int `json:"records"`
	// Merged records changed something; the rest were already here, or older.
	Merged int `json:"merged"`
	// Skipped records are of a newer version.
	Skipped int `json:"skipped"`
}

// Merge checks the whole file, and only then imports it into the store for
// each kind of record. If it is interrupted, run it again.
func Merge(ctx context.Context, file io.ReadSeeker, stores map[string]Store) (Tally, error) {
	pass := func(visit func(kind string, record []byte) error) (Tally, error) {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return Tally{}, fmt.Errorf("a backup is read twice, so it must be a file and not a pipe: %w", err)
		}
		return scan(file, func(kind string, record []byte) error {
			if stores[kind] == nil {
				return fmt.Errorf("unknown kind %.40q", kind)
			}
			return cmp.Or(ctx.Err(), visit(kind, record))
		})
	}
	tally, err := pass(func(kind string, record []byte) error { return stores[kind].Check(ctx, kind, record) })
	if err != nil {
		return Tally{}, cmp.Or(ctx.Err(), err)
	}

	var (
		batch     [][]byte
		batchKind string
		size      int
	)
	commit := func() error {
		if len(batch) == 0 {
			return nil
		}
		merged, err := stores[batchKind].Import(ctx, batchKind, batch)
		tally.Merged, batch, size = tally.Merged+merged, nil, 0
		return err
	}
	_, err = pass(func(kind string, record []byte) (err error) {
		if kind != batchKind || len(batch) == batchRecords || size > batchBytes {
			err = commit()
		}
		batch, batchKind, size = append(batch, record), kind, size+len(record)
		return err
	})
	if failure, ok := errors.AsType[*LineError](err); ok {
		err = failure.Err
	} else if err == nil {
		err = commit()
	}
	if err != nil {
		return Tally{}, fmt.Errorf("the import stopped part-way, and is safe to run again: %w", err)
	}
	return tally, nil
}

// scan visits each record that this version can read.
func scan(r io.Reader, visit func(kind string, record []byte) error) (tally Tally, err error) {
	lines := bufio.NewScanner(text.Decode(r))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	number, ended := 0, false
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		e, err := parseEnvelope(line)
		switch {
		case err != nil:
		case ended:
			err = errors.New("there is more after the record count")
		case e.Kind == kindEnd:
			ended, err = true, checkCount(e, tally.Records)
		case e.SchemaVersion > SchemaVersion:
			tally.Records, tally.Skipped = tally.Records+1, tally.Skipped+1
		default:
			tally.Records, err = tally.Records+1, visit(e.Kind, e.Payload)
		}
		if err != nil {
			return tally, &LineError{number, err}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return tally, &LineError{number + 1, fmt.Errorf("it is longer than %d MB", maxLine>>20)}
	}
	if lines.Err() == nil && !ended {
		return tally, &LineError{number + 1, errors.New("the file is cut off: it does not end with its record count")}
	}
	return tally, lines.Err()
}

type envelope struct {
	SchemaVersion int             `json:"schemaVersion"`
	Kind          string          `json:"kind"`
	Payload       json.RawMessage `json:"payload"`
}

func parseEnvelope(line []byte) (e envelope, err error) {
	if !utf8.Valid(line) {
		return e, errors.New("it is not UTF-8 text")
	}
	switch err = json.Unmarshal(line, &e); {
	case e.SchemaVersion > SchemaVersion: // whatever else it holds
		return e, nil
	case err != nil:
		return e, fmt.Errorf("expected one JSON envelope on the line: %w", err)
	case e.SchemaVersion < 1 || e.Payload == nil:
		return e, errors.New("expected an envelope with schemaVersion, kind and payload")
	}
	return e, nil
}

func checkCount(e envelope, records int) error {
	var last end
	if json.Unmarshal(e.Payload, &last) != nil || last.Records == nil {
		return errors.New("expected the record count")
	}
	if *last.Records != records {
		return fmt.Errorf("the file should hold %s, and holds %d", text.Count(*last.Records, "record"), records)
	}
	return nil
}
