package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/miniwatch/miniwatch"
)

// A batch is one transaction, short enough not to hold up a running daemon.
const (
	batchRecords = 1000
	batchBytes   = 4 << 20
)

// Tally counts what [Merge] did.
type Tally struct {
	Records int `json:"records"`
	// Merged records changed something.
	Merged int `json:"merged"`
	// Skipped records are of a newer version.
	Skipped int `json:"skipped"`
	// Failed records belong to a store that could not take them.
	Failed int `json:"failed,omitempty"`
	// Incomplete names the parts that could not be read whole when the backup was made.
	Incomplete []string `json:"incomplete,omitempty"`
}

// Unchanged returns how many records were here already, or are older than what is.
func (t Tally) Unchanged() int { return t.Records - t.Merged - t.Skipped - t.Failed }

// Merge checks the whole file, and only then imports each record into the part
// of its kind. A store that fails is reported as a fault, and stops no other.
// If Merge is interrupted, run it again.
func Merge(ctx context.Context, file io.ReadSeeker, parts []Part) (Tally, []Fault, error) {
	m := &merger{file: file, parts: slices.Clone(parts)}
	if err := m.read(ctx, m.check); err != nil {
		return Tally{}, nil, fmt.Errorf("%w; nothing was imported", err)
	}
	if err := m.importAll(ctx); err != nil {
		return Tally{}, nil, fmt.Errorf("the import stopped part-way, and is safe to run again: %w", err)
	}

	var faults []Fault
	for _, part := range m.parts {
		if part.Err != nil {
			faults = append(faults, Fault{Part: part.Name, Err: part.Err})
		}
	}
	return m.tally, faults, nil
}

type merger struct {
	file  io.ReadSeeker
	parts []Part // a part's Err is set when its store fails
	tally Tally
	batch batch
}

// batch is records of one kind that wait to be imported.
type batch struct {
	part    *Part
	kind    string
	records [][]byte
	bytes   int
}

func (b *batch) isFull() bool { return len(b.records) >= batchRecords || b.bytes >= batchBytes }

// visitor is given each record of the file, with its part and its line's number.
type visitor func(ctx context.Context, part *Part, e envelope, line int) error

// read goes through the file from its start.
func (m *merger) read(ctx context.Context, visit visitor) error {
	if _, err := m.file.Seek(0, io.SeekStart); err != nil {
		return fmt.Errorf("a backup is read twice, so it must be a file and not a pipe: %w", err)
	}
	r := newReader(m.file)
	for ctx.Err() == nil {
		e, err := r.next()
		if errors.Is(err, io.EOF) {
			m.tally.Records = r.records
			m.tally.Skipped = r.skipped
			m.tally.Incomplete = r.end.Incomplete
			return nil
		}
		if err != nil {
			return err
		}
		part := m.partOf(e.Kind)
		if part == nil {
			return r.fault(fmt.Errorf("unknown kind %.40q", e.Kind))
		}
		if err := visit(ctx, part, e, r.line); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (m *merger) partOf(kind string) *Part {
	for i, part := range m.parts {
		if slices.Contains(part.Kinds, kind) {
			return &m.parts[i]
		}
	}
	return nil
}

func (m *merger) check(ctx context.Context, part *Part, e envelope, line int) error {
	if part.Err != nil {
		return nil
	}
	err := part.Store.Check(ctx, e.Kind, e.Payload)
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, miniwatch.Storage):
		part.Err = err
		return nil
	default:
		return &LineError{Line: line, Err: err}
	}
}

func (m *merger) importAll(ctx context.Context) error {
	if err := m.read(ctx, m.add); err != nil {
		return err
	}
	return m.commit(ctx)
}

func (m *merger) add(ctx context.Context, part *Part, e envelope, _ int) error {
	if e.Kind != m.batch.kind || m.batch.isFull() {
		if err := m.commit(ctx); err != nil {
			return err
		}
		m.batch = batch{part: part, kind: e.Kind}
	}
	m.batch.records = append(m.batch.records, e.Payload)
	m.batch.bytes += len(e.Payload)
	return nil
}

// commit imports the batch, or counts it as failed.
func (m *merger) commit(ctx context.Context) error {
	b := m.batch
	if len(b.records) == 0 {
		return nil
	}
	if b.part.Err == nil {
		merged, err := b.part.Store.Import(ctx, b.kind, b.records)
		if err == nil {
			m.tally.Merged += merged
			return nil
		}
		if !errors.Is(err, miniwatch.Storage) {
			return err
		}
		b.part.Err = err
	}
	m.tally.Failed += len(b.records)
	return nil
}
