package puzzle

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

var errCutOff = errors.New("the file is cut off")

func decodePuz(data []byte) (*Puzzle, error) {
	f, rest, err := splitPuz(data)
	if err != nil {
		return nil, err
	}
	if f.sums() != f.Sums {
		return nil, errors.New("its checksums do not match its content")
	}
	sections, err := splitSections(rest)
	if err != nil {
		return nil, err
	}
	p := &Puzzle{Width: int(f.Shape.Width), Height: int(f.Shape.Height)}
	if err := f.readGrid(p, sections); err != nil {
		return nil, err
	}
	if err := p.validateGrid(); err != nil {
		return nil, err
	}
	return p, f.readTexts(p)
}

func splitPuz(data []byte) (f *puzFile, rest []byte, err error) {
	f = &puzFile{}
	n, err := binary.Decode(data, binary.LittleEndian, &f.puzHeader)
	cells := int(f.Shape.Width) * int(f.Shape.Height)
	if err != nil || len(data) < n+2*cells {
		return nil, nil, errCutOff
	}
	if f.Version[0] != '1' && f.Version[0] != '2' {
		return nil, nil, fmt.Errorf("expected .puz version 1.x or 2.x, found %q", f.Version[:3])
	}
	if cells == 0 {
		return nil, nil, errors.New("its grid has no cells")
	}
	f.solution, f.player, rest = data[n:n+cells], data[n+cells:n+2*cells], data[n+2*cells:]
	for range int(f.Shape.Clues) + 4 {
		s, after, ok := bytes.Cut(rest, []byte{0})
		if !ok {
			return nil, nil, errCutOff
		}
		f.texts, rest = append(f.texts, s), after
	}
	return f, rest, nil
}

func splitSections(data []byte) (map[string][]byte, error) {
	sections := map[string][]byte{}
	// Line ends and padding after the last section are common.
	for len(bytes.Trim(data[:min(len(data), 8)], "\x00\r\n \x1a")) > 0 {
		var header puzSectionHeader
		start, err := binary.Decode(data, binary.LittleEndian, &header)
		name, end := string(header.Name[:]), start+int(header.Length)
		if err != nil || end >= len(data) {
			return nil, errCutOff
		}
		if checksum(data[start:end]) != header.Sum {
			return nil, fmt.Errorf("the checksum of its %q section does not match", name)
		}
		if name == sectionRebusTable {
			// Crosshare counts UTF-16 units, so its table runs on to the NUL.
			overrun := bytes.IndexByte(data[end:], 0)
			if overrun < 0 {
				return nil, errCutOff
			}
			end += overrun
		}
		sections[name], data = data[start:end], data[end+1:]
	}
	return sections, nil
}

func (f *puzFile) text(s []byte) (string, error) {
	if !f.isUTF8() {
		return charmap.Windows1252.NewDecoder().String(string(s))
	}
	if !utf8.Valid(s) {
		return "", fmt.Errorf("expected UTF-8 text in a version 2 file, found %.40q", s)
	}
	return string(s), nil
}

func (f *puzFile) readGrid(p *Puzzle, sections map[string][]byte) error {
	for _, name := range []string{sectionRebusGrid, sectionMarkup} {
		if section, ok := sections[name]; ok && len(section) != len(f.solution) {
			return fmt.Errorf("expected %d cells in its %s section, found %d", len(f.solution), name, len(section))
		}
	}
	rebus, err := f.readRebus(sections)
	if err != nil {
		return err
	}
	if f.Shape.State&puzScrambled != 0 {
		p.NoSolution = "scrambled"
	} else if f.Shape.State&puzNoSolution != 0 {
		p.NoSolution = "absent"
	}
	diagramless := f.Shape.Type&puzDiagramless != 0
	cells := make([]string, len(f.solution))
	for i, b := range f.solution {
		letter := charmap.Windows1252.DecodeByte(b) // one byte a cell, even in a UTF-8 file
		isBlock := b == '.' || b == ':'
		switch {
		case unicode.IsControl(letter) || letter == utf8.RuneError,
			isBlock && !diagramless && f.player[i] != '.' && f.player[i] != ':':
			return fmt.Errorf("cell %d of its solution is damaged", i)
		case isBlock:
			cells[i] = Block
			if b == ':' && !diagramless {
				p.Hidden = append(p.Hidden, i)
			}
		case p.NoSolution == "scrambled":
		case rebus[i] != "":
			cells[i] = rebus[i]
		default:
			cells[i] = string(letter)
		}
	}
	p.Rows = slices.Collect(slices.Chunk(cells, p.Width))
	for i, flags := range sections[sectionMarkup] {
		if flags&puzCircle != 0 {
			p.Circled = append(p.Circled, i)
		}
	}
	if alternates, ok := sections[sectionAlternates]; ok {
		return json.Unmarshal(alternates, &p.Alternates)
	}
	return nil
}

// readRebus returns the rebus answers by cell.
func (f *puzFile) readRebus(sections map[string][]byte) (map[int]string, error) {
	table, err := f.text(sections[sectionRebusTable])
	if err != nil {
		return nil, err
	}
	if table != "" && sections[sectionRebusGrid] == nil {
		return nil, errors.New("it has rebus answers but not their cells")
	}
	answers := map[int]string{}
	for entry := range strings.SplitSeq(table, ";") {
		label, answer, _ := strings.Cut(entry, ":")
		if key, err := strconv.Atoi(strings.TrimSpace(label)); err == nil {
			answers[key] = answer
		}
	}
	byCell := map[int]string{}
	for i, key := range sections[sectionRebusGrid] {
		if key == 0 {
			continue
		}
		if byCell[i] = answers[int(key)-1]; byCell[i] == "" {
			return nil, fmt.Errorf("the rebus in cell %d is missing from its table", i)
		}
	}
	return byCell, nil
}

func (f *puzFile) readTexts(p *Puzzle) (err error) {
	texts := make([]string, len(f.texts))
	for i, s := range f.texts {
		if texts[i], err = f.text(s); err != nil {
			return err
		}
	}
	p.Title, p.Author, p.Copyright = texts[0], texts[1], texts[2]
	p.setNotesAndSource(texts[len(texts)-1])
	p.Across, p.Down = p.number()
	clues := p.interleaved()
	if len(clues) != int(f.Shape.Clues) {
		return fmt.Errorf("expected %d clues for its grid, found %d", len(clues), f.Shape.Clues)
	}
	for i, clue := range clues {
		clue.Text = texts[3+i]
	}
	return nil
}
