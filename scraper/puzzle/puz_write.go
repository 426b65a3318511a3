package puzzle

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// maxRebuses is how many answers the rebus table's two-digit keys can name.
const maxRebuses = 100

func unsupported(what string) error {
	return fmt.Errorf("%w: .puz has no way to write %s; use ipuz", ErrUnsupported, what)
}

func encodePuz(p *Puzzle) ([]byte, error) {
	switch {
	case !p.Bars.IsZero():
		return nil, unsupported("bars")
	case len(p.Shaded) > 0:
		return nil, unsupported("shaded cells")
	case len(p.Hidden) > 0:
		return nil, unsupported("hidden cells")
	}
	f := &puzFile{}
	f.Shape = puzShape{Width: uint8(p.Width), Height: uint8(p.Height), Clues: uint16(len(p.Across) + len(p.Down)), Type: puzNormal}
	if err := f.writeTexts(p); err != nil {
		return nil, err
	}
	rebusGrid, rebusTable, err := f.writeGrid(p)
	if err != nil {
		return nil, err
	}
	f.Sums = f.sums()
	out, _ := binary.Append(nil, binary.LittleEndian, f.puzHeader)
	out = slices.Concat(out, f.solution, f.player, bytes.Join(f.texts, []byte{0}), []byte{0})

	addSection := func(name string, data []byte) {
		if len(data) > math.MaxUint16 {
			err = unsupported("a " + name + " section over 64 KB")
		}
		header := puzSectionHeader{[4]byte([]byte(name)), uint16(len(data)), checksum(data)}
		out, _ = binary.Append(out, binary.LittleEndian, header)
		out = append(append(out, data...), 0)
	}
	if len(rebusTable) > 0 {
		addSection(sectionRebusGrid, rebusGrid)
		addSection(sectionRebusTable, rebusTable)
	}
	if len(p.Circled) > 0 {
		markup := make([]byte, len(f.solution))
		for _, i := range p.Circled {
			markup[i] = puzCircle
		}
		addSection(sectionMarkup, markup)
	}
	if len(p.Alternates) > 0 {
		alternates, _ := json.Marshal(p.Alternates) // numbers and strings always encode
		addSection(sectionAlternates, alternates)
	}
	if err != nil {
		return nil, err
	}
	return out, nil
}

// writeTexts also picks the version: 1.3 unless some text needs UTF-8.
func (f *puzFile) writeTexts(p *Puzzle) error {
	texts := []string{p.Title, p.Author, p.Copyright}
	for _, clue := range p.interleaved() {
		texts = append(texts, clue.Text)
	}
	texts = append(texts, notesWithSource(p))

	all := strings.Join(texts, "")
	if strings.Contains(all, "\x00") {
		return unsupported("a NUL character")
	}
	copy(f.Version[:], "1.3")
	if _, fits := windows1252(all); !fits {
		copy(f.Version[:], "2.0")
	}
	for _, s := range texts {
		encoded := []byte(s)
		if !f.isUTF8() {
			encoded, _ = windows1252(s)
		}
		f.texts = append(f.texts, encoded)
	}
	return nil
}

func (f *puzFile) writeGrid(p *Puzzle) (rebusGrid, rebusTable []byte, err error) {
	var rebuses []string
	for _, cell := range slices.Concat(p.Rows...) {
		if cell == Block {
			f.solution, f.player, rebusGrid = append(f.solution, '.'), append(f.player, '.'), append(rebusGrid, 0)
			continue
		}
		// A grid has one byte a cell, which in a UTF-8 file leaves only ASCII.
		letters, fits := windows1252(cell)
		if !fits || f.isUTF8() && len(cell) != utf8.RuneCountInString(cell) ||
			strings.ContainsAny(cell, ":;") || letters[0] == '.' || strings.ContainsFunc(cell, unicode.IsControl) {
			return nil, nil, unsupported(fmt.Sprintf("the cell %.20q", cell))
		}
		key := -1
		if len(letters) > 1 {
			if key = slices.Index(rebuses, cell); key < 0 {
				if key, rebuses = len(rebuses), append(rebuses, cell); key == maxRebuses {
					return nil, nil, unsupported(fmt.Sprintf("over %d different rebuses", maxRebuses))
				}
				rebusTable = fmt.Appendf(rebusTable, "%2d:%s;", key, letters)
			}
		}
		f.solution, f.player, rebusGrid = append(f.solution, letters[0]), append(f.player, '-'), append(rebusGrid, byte(key+1))
	}
	return rebusGrid, rebusTable, nil
}

func windows1252(s string) (encoded []byte, fits bool) {
	encoded, err := charmap.Windows1252.NewEncoder().Bytes([]byte(s))
	return encoded, err == nil
}
