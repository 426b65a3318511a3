package puzzle

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
)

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
	format := Format(strings.ToLower(strings.TrimPrefix(name, ".")))
	switch format {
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
		return jsonLine(p)
	}
	return nil, fmt.Errorf("unknown format %q", format)
}

func jsonLine[T any](value T) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return append(data, '\n'), nil
}

// FileName returns a name that is safe on any system and starts with the date,
// such as "2026-11-20-little-harbor.puz". With no date it starts with
// "undated" and the id.
func (p *Puzzle) FileName(format Format) string {
	const maxRunes = 56 // at four bytes each, still within a 255-byte name
	if p == nil {
		p = &Puzzle{}
	}
	start := p.Date.String()
	if p.Date.IsZero() {
		start = "undated " + p.ID
	}
	words := strings.FieldsFunc(start+" "+strings.ToLower(p.Title), isSeparator)
	name := []rune(strings.Join(words, "-"))
	name = name[:min(len(name), maxRunes)]
	return strings.TrimSuffix(string(name), "-") + "." + string(format)
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
