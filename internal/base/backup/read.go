package backup

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

var errTooLong = fmt.Errorf("it is longer than %d MB", maxLine>>20)

// LineError is a fault in the file.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

// Unwrap returns the fault. One that has no kind of its own is [miniwatch.Corrupt].
func (e *LineError) Unwrap() []error { return []error{e.Err, miniwatch.Corrupt} }

// StartsLikeOne reports whether r begins as a backup does.
func StartsLikeOne(r io.Reader) bool {
	start := make([]byte, len(linePrefix))
	_, err := io.ReadFull(text.Decode(r), start)
	return err == nil && string(start) == linePrefix
}

// reader reads a backup's records, and holds them against its last line.
type reader struct {
	in     *bufio.Reader
	buffer []byte
	digest digest

	line    int // the number of the line read last
	records int
	skipped int  // the records of a newer version
	end     *end // nil until the last line
}

func newReader(file io.Reader) *reader {
	return &reader{in: bufio.NewReaderSize(text.Decode(file), 64<<10), digest: newDigest()}
}

// next returns the next record that this version can read, or [io.EOF] at the end of a sound file.
func (r *reader) next() (envelope, error) {
	for {
		line, err := r.nextLine()
		if errors.Is(err, io.EOF) && r.end == nil {
			return envelope{}, r.fault(errors.New("the file is cut off: it does not end with its record count"))
		}
		if err != nil {
			return envelope{}, err
		}
		e, isReadable, err := r.take(line)
		if err != nil {
			return envelope{}, r.fault(err)
		}
		if isReadable {
			return e, nil
		}
	}
}

// fault blames the line that was read last.
func (r *reader) fault(err error) error { return &LineError{Line: r.line, Err: err} }

// take counts a line, and reports whether it is a record that this version can read.
func (r *reader) take(line []byte) (e envelope, isReadable bool, err error) {
	e, err = parseEnvelope(line)
	switch {
	case err != nil:
		return e, false, err
	case r.end != nil:
		return e, false, errors.New("there is more after the record count")
	case e.Kind == kindEnd:
		return e, false, r.takeEnd(e.Payload)
	}
	r.digest.add(line)
	r.records++
	if e.SchemaVersion > SchemaVersion {
		r.skipped++
		return e, false, nil
	}
	return e, true, nil
}

func (r *reader) takeEnd(payload []byte) error {
	var last end
	if err := json.Unmarshal(payload, &last); err != nil || last.Records == nil {
		return errors.New("expected the record count")
	}
	if *last.Records != r.records {
		return fmt.Errorf("the file should hold %s, and holds %d", text.Count(*last.Records, "record"), r.records)
	}
	if last.SHA256 != nil && *last.SHA256 != r.digest.String() {
		return errors.New(`the records do not match their digest, so the file was damaged or edited ` +
			`(use another copy or, if the edit is yours, delete "sha256" from this line)`)
	}
	r.end = &last
	return nil
}

// nextLine returns the next line that is not blank, trimmed. It is valid until the next call.
func (r *reader) nextLine() ([]byte, error) {
	for {
		r.line++
		line, err := r.readLine()
		if err != nil {
			return nil, err
		}
		line = bytes.TrimSpace(line)
		if len(line) > maxLine {
			return nil, r.fault(errTooLong)
		}
		if len(line) > 0 {
			return line, nil
		}
	}
}

// readLine looks at each byte once, where a bufio.Scanner would search a long line anew after each read.
func (r *reader) readLine() ([]byte, error) {
	r.buffer = r.buffer[:0]
	for {
		piece, err := r.in.ReadSlice('\n')
		r.buffer = append(r.buffer, piece...)
		switch {
		case len(r.buffer) > maxLine+len("\r\n"):
			return nil, r.fault(errTooLong)
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case errors.Is(err, io.EOF) && len(r.buffer) > 0:
			return r.buffer, nil
		default:
			return r.buffer, err
		}
	}
}

type envelope struct {
	SchemaVersion int             `json:"schemaVersion"`
	Kind          string          `json:"kind"`
	Payload       json.RawMessage `json:"payload"`
}

func parseEnvelope(line []byte) (envelope, error) {
	var e envelope
	if !utf8.Valid(line) {
		return e, errors.New("it is not UTF-8 text")
	}
	err := json.Unmarshal(line, &e)
	switch {
	case e.SchemaVersion > SchemaVersion:
		return e, nil // whatever else it holds
	case err != nil:
		return e, fmt.Errorf("expected one JSON envelope on the line: %w", err)
	case e.SchemaVersion < 1 || e.Payload == nil:
		return e, errors.New("expected an envelope with schemaVersion, kind and payload")
	default:
		return e, nil
	}
}
