package puzzle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// MaxFileSize is the size of the largest file that [Decode] reads.
const MaxFileSize = 10 << 20

// maxValues bounds memory, since a decoded value is far larger than its JSON.
// The largest grid needs about half as many.
const maxValues = 1_000_000

// ReadFile decodes the file at path.
func ReadFile(path string) (*Puzzle, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	p, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// Decode reads a .puz, ipuz or JSON file, whichever data holds. Its errors
// match [ErrUnsupported] for a sound file that is no across-and-down crossword,
// and otherwise [ErrCorrupt].
func Decode(data []byte) (*Puzzle, error) {
	p, err := decode(data)
	if errors.Is(err, ErrUnsupported) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return p, nil
}

func decode(data []byte) (*Puzzle, error) {
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MB", MaxFileSize>>20)
	}
	magicAt := bytes.Index(data, []byte(puzMagic))
	if magicAt >= puzMagicOffset {
		return decodePuz(data[magicAt-puzMagicOffset:]) // some publishers put a preamble first
	}
	doc, err := jsonIn(data)
	if err != nil {
		return nil, err
	}
	var ipuzKeys struct {
		Kind       json.RawMessage `json:"kind"`
		Dimensions json.RawMessage `json:"dimensions"`
	}
	if err := unmarshal(doc, &ipuzKeys); err != nil {
		return nil, err
	}
	if ipuzKeys.Kind != nil || ipuzKeys.Dimensions != nil {
		return decodeIPuz(doc)
	}
	return decodeJSON(doc)
}

// jsonIn returns the JSON object that a text file holds.
func jsonIn(file []byte) ([]byte, error) {
	doc, err := io.ReadAll(text.Decode(bytes.NewReader(file)))
	if err != nil {
		return nil, err
	}
	doc = withoutIPuzWrapper(bytes.TrimSpace(doc))
	switch {
	case len(doc) == 0:
		return nil, errors.New("expected .puz, ipuz or JSON, found an empty file")
	case doc[0] == '<':
		return nil, errors.New("expected .puz, ipuz or JSON, found HTML or XML")
	case doc[0] != '{':
		return nil, fmt.Errorf("expected .puz, ipuz or JSON, found %d bytes of something else", len(file))
	case !utf8.Valid(doc):
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	case bytes.Count(doc, []byte(",")) > maxValues:
		return nil, fmt.Errorf("expected at most %d values, found more", maxValues)
	}
	return doc, nil
}

// withoutIPuzWrapper removes the ipuz(…) that the format's first version put around the JSON.
func withoutIPuzWrapper(doc []byte) []byte {
	inner, wrapped := bytes.CutPrefix(doc, []byte("ipuz("))
	if !wrapped {
		return doc
	}
	return bytes.TrimSpace(bytes.TrimRight(inner, ");"))
}

func decodeJSON(doc []byte) (*Puzzle, error) {
	p := &Puzzle{}
	if err := unmarshal(doc, p); err != nil {
		return nil, err
	}
	if p.Rows == nil {
		return nil, errors.New(`expected the key "kind" of ipuz or "rows" of miniwatch's JSON, found neither`)
	}
	return p, p.Validate()
}
