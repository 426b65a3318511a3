package puzzle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// MaxFileSize is the size of the largest file that [Decode] reads.
const MaxFileSize = 10 << 20

// Format is a file format, named as its extension is.
type Format string

// The formats.
const (
	Puz  Format = "puz"
	IPuz Format = "ipuz"
	JSON Format = "json"
)

// ParseFormat reads a format's name in any case.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimPrefix(name, "."))); format {
	case Puz, IPuz, JSON:
		return format, nil
	}
	return "", fmt.Errorf("unknown format %.20q; use puz, ipuz or json", name)
}

// BestFormat returns [Puz], which most apps open, or [IPuz] if .puz cannot hold p.
func (p *Puzzle) BestFormat() Format {
	if _, err := p.Encode(Puz); err != nil {
		return IPuz
	}
	return Puz
}

// Encode returns p as a file.
func (p *Puzzle) Encode(format Format) ([]byte, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.NoSolution != "" && format != JSON {
		return nil, fmt.Errorf("%w: its solution is %s", ErrUnsupported, p.NoSolution)
	}
	switch format {
	case Puz:
		return encodePuz(p)
	case IPuz:
		return encodeIPuz(p)
	case JSON:
		data, err := json.Marshal(p)
		return append(data, '\n'), err
	}
	return nil, fmt.Errorf("unknown format %q", format)
}

// Decode reads a .puz, ipuz or JSON file, whichever data holds. Its errors
// match [ErrCorrupt].
func Decode(data []byte) (*Puzzle, error) {
	p, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return p, nil
}

func decode(data []byte) (*Puzzle, error) {
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("it is larger than %d MB", MaxFileSize>>20)
	}
	if at := bytes.Index(data, []byte(puzMagic)); at >= puzMagicOffset {
		return decodePuz(data[at-puzMagicOffset:]) // some publishers put a preamble first
	}
	doc, err := io.ReadAll(text.Decode(bytes.NewReader(data)))
	if err != nil {
		return nil, err
	}
	var file struct {
		Puzzle
		Kind json.RawMessage `json:"kind"`
	}
	if !bytes.HasPrefix(bytes.TrimSpace(doc), []byte("{")) {
		return nil, fmt.Errorf("expected .puz, ipuz or JSON, found %q", doc[:min(len(doc), 40)])
	}
	if !utf8.Valid(doc) {
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	if err = json.Unmarshal(doc, &file); file.Kind != nil {
		return decodeIPuz(doc)
	}
	if err != nil {
		return nil, err
	}
	return &file.Puzzle, file.Validate()
}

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

// FileName returns a name that is safe on any system and starts with the date,
// such as "2026-11-20-little-harbor.puz". With no date it starts with
// "undated" and the id.
func (p *Puzzle) FileName(format Format) string {
	const maxRunes = 56 // at four bytes each, still within a 255-byte name
	words := strings.FieldsFunc(cmp.Or(p.Date.String(), "undated "+p.ID)+" "+strings.ToLower(p.Title),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	name := []rune(strings.Join(words, "-"))
	return strings.TrimSuffix(string(name[:min(len(name), maxRunes)]), "-") + "." + string(format)
}
