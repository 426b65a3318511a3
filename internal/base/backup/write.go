package backup

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// linePrefix starts each line that [Write] writes.
const linePrefix = `{"schemaVersion":`

// Written is what [Write] wrote.
type Written struct {
	Records int
	// Faults has one for each part of which the backup lacks some or all.
	Faults []Fault
}

// Incomplete returns the names of the parts that are not whole.
func (w Written) Incomplete() (parts []string) {
	for _, fault := range w.Faults {
		parts = append(parts, fault.Part)
	}
	return parts
}

// Write streams a backup to out. It writes no line that [Merge] would refuse:
// what it cannot read or write of a part is left out, and reported as a fault.
// After an error, what it wrote is no backup.
func Write(ctx context.Context, out io.Writer, parts []Part) (Written, error) {
	w := &writer{out: bufio.NewWriterSize(out, 64<<10), digest: newDigest()}
	var written Written
	for _, part := range parts {
		fault := w.writePart(ctx, part)
		if err := ctx.Err(); err != nil {
			return Written{}, err
		}
		// The buffer remembers a failed write, which is no fault of the store's.
		if err := w.out.Flush(); err != nil {
			return Written{}, err
		}
		if fault != nil {
			written.Faults = append(written.Faults, Fault{Part: part.Name, Err: fault})
		}
	}
	written.Records = w.records
	return written, w.writeEnd(written.Incomplete())
}

type writer struct {
	out     *bufio.Writer
	digest  digest
	records int
}

// writePart writes as much of a part as it can, and returns why that was not all.
func (w *writer) writePart(ctx context.Context, part Part) error {
	if part.Err != nil {
		return part.Err
	}
	var (
		leftOut    int
		firstCause error
	)
	err := part.Store.Export(ctx, func(kind string, record []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		line := lineOf(kind, record)
		refusal := checkLine(ctx, part.Store, line)
		if refusal == nil {
			w.records++
			return w.writeLine(line)
		}
		if leftOut == 0 {
			firstCause = fmt.Errorf("a record of kind %s: %w", kind, refusal)
		}
		leftOut++
		return nil
	})
	if leftOut > 0 {
		return errors.Join(err, fmt.Errorf("left out %s of the %s that no import would take, starting with %w",
			text.Count(leftOut, "record"), part.Name, firstCause))
	}
	return err
}

// lineOf returns a record's envelope. It holds nothing that could steer a
// terminal, since a backup may be printed on one.
func lineOf(kind string, record []byte) []byte {
	// In JSON a line break can only be space between values.
	record = bytes.ReplaceAll(record, []byte("\n"), []byte(" "))
	record = bytes.ReplaceAll(record, []byte("\r"), []byte(" "))
	return fmt.Appendf(nil, `%s%d,"kind":%q,"payload":%s}`, linePrefix, SchemaVersion, kind, text.JSON(record))
}

// checkLine reports why an import would refuse a line.
func checkLine(ctx context.Context, store Store, line []byte) error {
	if len(line) > maxLine {
		return errTooLong
	}
	if _, checksItself := store.(SelfChecking); checksItself {
		return nil
	}
	e, err := parseEnvelope(line)
	if err != nil {
		return err
	}
	return store.Check(ctx, e.Kind, e.Payload)
}

func (w *writer) writeLine(line []byte) error {
	w.digest.add(line)
	if _, err := w.out.Write(line); err != nil {
		return err
	}
	return w.out.WriteByte('\n')
}

func (w *writer) writeEnd(incomplete []string) error {
	last, err := json.Marshal(end{Records: new(w.records), SHA256: new(w.digest.String()), Incomplete: incomplete})
	if err != nil {
		return err
	}
	if err := w.writeLine(lineOf(kindEnd, last)); err != nil {
		return err
	}
	return w.out.Flush()
}
