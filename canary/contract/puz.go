package contract

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// The reader here is the app's and not ours, so it shares nothing with package
// puzzle's: it must misread whatever the app misreads.

// The layout of a .puz file.
const (
	signature     = "ACROSS&DOWN\x00"
	signatureAt   = 0x02
	widthAt       = 0x2c
	heightAt      = 0x2d
	clueCountAt   = 0x2e
	stateAt       = 0x32
	headerSize    = 0x34
	scrambledBit  = 0x0004
	hiddenCell    = ':'
	sectionHeader = 8
)

// ErrHiddenCells is the refusal of a file that has hidden cells.
var ErrHiddenCells = errors.New("the file has hidden cells (':')")

// SidesError is the refusal of a grid that is too small or too large.
type SidesError struct {
	Width, Height int
}

func (e *SidesError) Error() string {
	return fmt.Sprintf("the app does not open a %d×%d grid", e.Width, e.Height)
}

// Puzzle is what the app makes of a .puz file.
type Puzzle struct {
	Title, Author string
	Width, Height int
	// Cells holds each solution, row by row, with "." for a block.
	Cells []string
	// Clues is in the file's order, with "" for each that is cut off.
	Clues []string
}

// ReadPuz reads a .puz file as the app does. Its errors have the kind
// [miniwatch.AppBroken], and quote nothing of the puzzle.
func (c *Contract) ReadPuz(file []byte) (*Puzzle, error) {
	p, err := c.orEmpty().rules.Puz.read(file)
	return p, fail.Mark(miniwatch.AppBroken, err)
}

func (r puzRules) read(file []byte) (*Puzzle, error) {
	if err := checkSize(file, r.MaxBytes); err != nil {
		return nil, err
	}
	file, err := r.fromHeader(file)
	if err != nil {
		return nil, err
	}
	p := &Puzzle{Width: int(file[widthAt]), Height: int(file[heightAt])}
	cells := p.Width * p.Height
	if len(file) < headerSize+2*cells {
		return nil, errors.New("the file ends within its grids")
	}
	solution := file[headerSize : headerSize+cells]
	if err := r.checkRefusals(file, solution); err != nil {
		return nil, err
	}

	strs := stringReader{rest: file[headerSize+2*cells:], encodings: r.Text}
	p.Title = strs.next()
	p.Author = strs.next()
	strs.next() // the copyright
	for range binary.LittleEndian.Uint16(file[clueCountAt:]) {
		p.Clues = append(p.Clues, strs.next())
	}
	strs.next() // the notes
	p.Cells = r.readCells(solution, readSections(strs.rest))
	return p, nil
}

// fromHeader returns the file from the start of its header, which is whole.
func (r puzRules) fromHeader(file []byte) ([]byte, error) {
	at := bytes.Index(file, []byte(signature))
	if at < 0 {
		return nil, errors.New("expected the signature ACROSS&DOWN, found none")
	}
	hasPreamble := at > signatureAt
	if at < signatureAt || hasPreamble && !r.SkipsPreamble {
		return nil, fmt.Errorf("expected the signature at byte %d, found it at byte %d", signatureAt, at)
	}
	file = file[at-signatureAt:]
	if len(file) < headerSize {
		return nil, errors.New("the file ends within its header")
	}
	return file, nil
}

func (r puzRules) checkRefusals(file, solution []byte) error {
	width := count(file[widthAt])
	height := count(file[heightAt])
	isTooSmall := min(width, height) < max(r.MinSide, 1)
	isTooLarge := r.MaxSide > 0 && max(width, height) > r.MaxSide
	isScrambled := binary.LittleEndian.Uint16(file[stateAt:])&scrambledBit != 0
	switch {
	case isScrambled && r.refuses(refuseScrambled):
		return errors.New("the file is marked as scrambled")
	case isTooSmall || isTooLarge:
		return &SidesError{Width: int(width), Height: int(height)}
	case slices.Contains(solution, hiddenCell) && r.refuses(refuseHidden):
		return ErrHiddenCells
	case r.refuses(refuseDamaged) && isDamaged(file):
		return errors.New("the file is damaged, as by a wrong checksum")
	}
	return nil
}

func (r puzRules) refuses(kind refusal) bool { return slices.Contains(r.Refuses, kind) }

func isDamaged(file []byte) bool {
	_, err := puzzle.Decode(file)
	return err != nil
}

func (r puzRules) readCells(solution []byte, sections map[string][]byte) []string {
	rebusGrid := sections["GRBS"]
	rebusTable := r.readRebusTable(sections["RTBL"])
	cells := make([]string, len(solution))
	for i, letter := range solution {
		cells[i] = string(rune(letter))
		if letter == '.' || letter == hiddenCell {
			cells[i] = puzzle.Block
		} else if i < len(rebusGrid) && rebusGrid[i] != 0 {
			cells[i] = r.RebusKey.lookUp(rebusTable, int(rebusGrid[i]), cells[i])
		}
	}
	return cells
}

func (r puzRules) readRebusTable(section []byte) map[int]string {
	table := map[int]string{}
	for entry := range strings.SplitSeq(r.Text.decode(section), ";") {
		label, answer, hasAnswer := strings.Cut(entry, ":")
		key, err := strconv.Atoi(strings.TrimSpace(label))
		if hasAnswer && err == nil {
			table[key] = answer
		}
	}
	return table
}

// lookUp returns the answer for a cell's GRBS byte, or else the cell's own letter.
func (k rebusKeys) lookUp(table map[int]string, gridByte int, letter string) string {
	for _, rule := range k {
		key := gridByte
		if rule == keyIsByteLessOne {
			key--
		}
		if answer, ok := table[key]; ok {
			return answer
		}
	}
	return letter
}

// readSections believes each section's length, and stops at one that is cut off.
func readSections(rest []byte) map[string][]byte {
	sections := map[string][]byte{}
	for len(rest) >= sectionHeader {
		end := sectionHeader + int(binary.LittleEndian.Uint16(rest[4:]))
		if end > len(rest) {
			break
		}
		sections[string(rest[:4])] = rest[sectionHeader:end]
		rest = rest[min(end+1, len(rest)):]
	}
	return sections
}

// stringReader reads strings that end in NUL.
type stringReader struct {
	rest      []byte
	encodings encodings
}

// next returns "" for a string that is cut off.
func (s *stringReader) next() string {
	encoded, rest, isWhole := bytes.Cut(s.rest, []byte{0})
	s.rest = rest
	if !isWhole {
		return ""
	}
	return s.encodings.decode(encoded)
}

func (e encodings) decode(encoded []byte) string {
	for _, encoding := range e {
		if encoding == latin1Text {
			decoded, _ := charmap.ISO8859_1.NewDecoder().Bytes(encoded) // each byte is a character
			return string(decoded)
		}
		if utf8.Valid(encoded) {
			break
		}
	}
	return strings.ToValidUTF8(string(encoded), string(utf8.RuneError))
}
