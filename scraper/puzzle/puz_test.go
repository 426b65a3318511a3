package puzzle_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// otherPuz is a .puz file as another program writes it: version 1.3, with one row and one clue.
type otherPuz struct {
	solution, fill, clue string
	state                byte
	sections             []section
}

type section struct{ name, data string }

func puzSum(parts ...string) uint16 {
	var sum uint16
	for _, b := range []byte(strings.Join(parts, "")) {
		sum = bits.RotateLeft16(sum, -1) + uint16(b)
	}
	return sum
}

func (f otherPuz) bytes() []byte {
	shape := string([]byte{byte(len(f.solution)), 1, 1, 0, 1, 0, f.state, 0})
	parts := []string{shape, f.solution, f.fill, f.clue}
	file := make([]byte, 0x2c)
	binary.LittleEndian.PutUint16(file, puzSum(parts...))
	copy(file[0x02:], "ACROSS&DOWN")
	binary.LittleEndian.PutUint16(file[0x0e:], puzSum(shape))
	for i, part := range parts {
		file[0x10+i] = "ICHE"[i] ^ byte(puzSum(part))
		file[0x14+i] = "ATED"[i] ^ byte(puzSum(part)>>8)
	}
	copy(file[0x18:], "1.3")
	file = append(file, shape+f.solution+f.fill+"\x00\x00\x00"+f.clue+"\x00\x00"...)
	for _, section := range f.sections {
		file = append(file, section.name...)
		file = binary.LittleEndian.AppendUint16(file, uint16(len(section.data)))
		file = binary.LittleEndian.AppendUint16(file, puzSum(section.data))
		file = append(file, section.data+"\x00"...)
	}
	return file
}

func versionOf(p *puzzle.Puzzle) string { return string(Must(p.Encode(puzzle.Puz))[0x18:0x1b]) }

func TestPuzIsVersion13OnlyForLatin1(t *testing.T) {
	t.Parallel()
	Contains(t, string(Must(tiny().Encode(puzzle.Puz))), "1.3\x00", "Caf\xe9\x00", "S\xd1MO----", " 0:STAR;")
	for clue, want := range map[string]string{
		"Plain": "1.3", "½ façade ©": "1.3",
		"“Curly”": "2.0", "It’s": "2.0", "A – B — C": "2.0", "Wait…": "2.0", "5 €": "2.0", "Œuvre": "2.0", "小": "2.0",
		"Ã©":     "2.0", // in Latin-1 these bytes are also the UTF-8 of "é"
		"\u0085": "2.0", // Windows-1252 has an ellipsis there
	} {
		p := asciiTiny()
		p.Down[0].Text = clue
		Equal(t, clue, versionOf(p), want)
		Equal(t, clue, readBack(p, puzzle.Puz), p)
	}
}

func TestCellsThatNeedIPuz(t *testing.T) {
	t.Parallel()
	p := tiny()
	p.Title = "小"
	Equal(t, "format for UTF-8 text with a Latin-1 cell", p.BestFormat(), puzzle.IPuz)

	p = tiny()
	p.Rows[1][0] = "Š"
	_, err := p.Encode(puzzle.Puz)
	Fails(t, err, "the cell at row 2, column 1, as a cell must be Latin-1")
}

func TestTextOfVersion1(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]string{
		"Café pet — “Tom” ■":      "Café pet — “Tom” ■",
		"Caf\xe9 \x93pet\x94\x85": "Café “pet”…",
	} {
		file := otherPuz{solution: "AB", fill: "--", clue: written}
		Equal(t, want, Must(puzzle.Decode(file.bytes())).Across[0].Text, want)
	}
}

func rowOfRebuses(count int) *puzzle.Puzzle {
	row := make([]string, count)
	for i := range row {
		row[i] = fmt.Sprint("R", i)
	}
	p := &puzzle.Puzzle{Width: count, Height: 1, Rows: [][]string{row}}
	return Must(p, p.SetClues(map[int]string{1: "Long"}, nil))
}

func TestRebusKeysAreEvenWhileTheyFit(t *testing.T) {
	t.Parallel()
	Contains(t, string(Must(rowOfRebuses(3).Encode(puzzle.Puz))), "\x01\x03\x05\x00", " 0:R0; 2:R1; 4:R2;\x00")
	Contains(t, string(Must(rowOfRebuses(51).Encode(puzzle.Puz))), "98:R49; 1:R50;\x00")
	Equal(t, "a hundred", readBack(rowOfRebuses(100), puzzle.Puz), rowOfRebuses(100))
	Equal(t, "format for more", rowOfRebuses(101).BestFormat(), puzzle.IPuz)
}

func TestDamageIsNeverRead(t *testing.T) {
	t.Parallel()
	file := Must(tiny().Encode(puzzle.Puz))
	// No checksum covers a section's name, so a reader can only pass that section over.
	name := bytes.Index(file, []byte("GEXT"))
	for i := range file {
		damaged := slices.Clone(file)
		damaged[i] ^= 0x11
		p, err := puzzle.Decode(damaged)
		if err != nil {
			Equal(t, fmt.Sprint("byte ", i, " gives ErrCorrupt"), errors.Is(err, puzzle.ErrCorrupt), true)
			continue
		}
		inName := i >= name && i < name+4
		if !inName && !reflect.DeepEqual(p, tiny()) {
			t.Errorf("byte %d changed, and the file read as %+v", i, p)
		}
	}
}
