package boards

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// MaxFileSize is the most that [ScanResults] and [ReadResults] read.
const MaxFileSize = 256 << 20

// ErrFileTooLarge says that a file of results is over [MaxFileSize].
var ErrFileTooLarge = fail.New(miniwatch.Invalid, "it is over %d MB; split it", MaxFileSize>>20)

// ReadResults returns all that [ScanResults] finds in r.
func ReadResults(r io.Reader) ([]Result, error) {
	results := []Result{}
	for result, err := range ScanResults(r) {
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// ScanResults reads request bodies, holding one in memory at a time. r has one
// body, an array of them, or one a line; the Crosscue app's stored outbox is
// such an array. A bad record ends the sequence with an error of the kind
// [miniwatch.Invalid], which gives its position.
func ScanResults(r io.Reader) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		if r == nil {
			yield(Result{}, fail.Usage("there is no reader to take results from"))
			return
		}
		scanner := newScanner(r)
		for scanner.decoder.More() {
			result, err := scanner.next()
			if !yield(result, err) || err != nil {
				return
			}
		}
		if err := scanner.finish(); err != nil {
			yield(Result{}, err)
		}
	}
}

// scanner walks the records of a file.
type scanner struct {
	input   *meteredReader
	decoder *json.Decoder
	inArray bool
	records int
}

func newScanner(r io.Reader) *scanner {
	input := &meteredReader{source: text.Decode(r)}
	s := &scanner{input: input, decoder: json.NewDecoder(input)}
	s.decoder.More() // reads up to the first character that is not a space
	if bytes.HasPrefix(s.unread(), []byte("[")) {
		s.inArray = true
		_, _ = s.decoder.Token() // it is the bracket
	}
	return s
}

func (s *scanner) next() (Result, error) {
	s.input.recordStart = s.decoder.InputOffset()
	var record json.RawMessage
	if err := s.decoder.Decode(&record); err != nil {
		return Result{}, s.failAt(s.unread(), fmt.Errorf("not valid JSON: %w", err))
	}
	result, err := parseResult(record)
	if err != nil {
		rest, _ := io.ReadAll(s.decoder.Buffered())
		return Result{}, s.failAt(append(record, rest...), err)
	}
	s.records++
	return result, nil
}

// finish checks what follows the last record.
func (s *scanner) finish() error {
	if s.inArray {
		if _, err := s.decoder.Token(); err != nil {
			return s.failAtEnd()
		}
	}
	hasMore := s.decoder.More() || len(s.unread()) > 0
	if hasMore || s.input.err != nil {
		return s.failAtEnd()
	}
	if !s.inArray && s.records == 0 {
		return fail.New(miniwatch.Invalid, "it is empty; expected a result as JSON")
	}
	return nil
}

// unread returns what the decoder has taken in and not used, from its first character that is not a space.
func (s *scanner) unread() []byte {
	buffered, _ := io.ReadAll(s.decoder.Buffered())
	return bytes.TrimLeft(buffered, " \t\r\n")
}

func (s *scanner) failAtEnd() error {
	rest := s.unread()
	return s.failAt(rest, fmt.Errorf("expected the list to end here, found %.30q", bytes.TrimSpace(rest)))
}

// failAt places err at the start of tail, which runs to the end of what has been read.
func (s *scanner) failAt(tail []byte, err error) error {
	if s.input.err != nil {
		err = s.input.err // the record only seemed wrong because it was cut off
	}
	line := 1 + s.input.newlines - bytes.Count(tail, []byte("\n"))
	return fail.New(miniwatch.Invalid, "record %d, at line %d: %w", s.records+1, line, err)
}

// meteredReader counts lines, and stops at the size limits of a file and of a record.
type meteredReader struct {
	source      io.Reader
	size        int64
	newlines    int
	recordStart int64
	err         error // any but io.EOF
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if m.size-m.recordStart > outbox.MaxPayload {
		m.err = fmt.Errorf("it is over %d MB, which no result is", outbox.MaxPayload>>20)
	}
	if m.err != nil {
		return 0, m.err
	}
	n, err := m.source.Read(p)
	m.size += int64(n)
	m.newlines += bytes.Count(p[:n], []byte("\n"))
	if m.size > MaxFileSize {
		err = ErrFileTooLarge
	}
	if !errors.Is(err, io.EOF) {
		m.err = err
	}
	return n, err
}

// lenientBody is a request body as other programs write it.
type lenientBody struct {
	Result
	PublishedOn *string  `json:"publishedOn"`
	CompletedAt string   `json:"completedAt"`
	ElapsedMs   *float64 `json:"elapsedMs"`
}

func parseResult(record []byte) (Result, error) {
	if !utf8.Valid(record) {
		return Result{}, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	var body lenientBody
	if err := json.Unmarshal(record, &body); err != nil {
		return Result{}, explainType(err)
	}
	if body.ElapsedMs == nil {
		return Result{}, errors.New("elapsedMs is missing; give the solving time in milliseconds")
	}
	completedAt, err := ParseInstant(body.CompletedAt)
	if err != nil {
		return Result{}, fmt.Errorf("completedAt: %w", err)
	}

	result := body.Result
	result.CompletedAt = completedAt
	// A number that no int64 holds stays one that Submit refuses.
	result.ElapsedMs = int64(max(min(*body.ElapsedMs, 1<<53), -1))
	if body.PublishedOn == nil {
		return result, nil
	}
	result.PublishedOn, err = puzzle.ParseDate(*body.PublishedOn)
	if err != nil {
		return Result{}, fmt.Errorf("publishedOn: %w", err)
	}
	return result, nil
}

// explainType puts a value of the wrong type in the words of JSON, not of Go.
func explainType(err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case wrong.Field == "":
		return fmt.Errorf("expected a result object, found %s", wrong.Value)
	default:
		return fmt.Errorf("%s cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Result."), wrong.Value)
	}
}
