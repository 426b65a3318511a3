package puzzle

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"regexp"
)

const (
	puzMagic       = "ACROSS&DOWN\x00"
	puzMagicOffset = 2

	puzNormal      = 0x0001
	puzDiagramless = 0x0400
	puzNoSolution  = 0x0002
	puzScrambled   = 0x0004
	puzCircle      = 0x80
)

// Names of the sections after the text. ALTS is our own, which other readers skip.
const (
	sectionRebusGrid  = "GRBS"
	sectionRebusTable = "RTBL"
	sectionMarkup     = "GEXT"
	sectionAlternates = "ALTS"
)

// puzHeader is the first 52 bytes of a .puz file, little-endian.
type puzHeader struct {
	Sums    puzSums
	Version [4]byte
	_       [16]byte
	Shape   puzShape
}

type puzSums struct {
	File   uint16
	Magic  [12]byte
	Shape  uint16
	Masked [8]byte
}

type puzShape struct {
	Width, Height      uint8
	Clues, Type, State uint16
}

type puzSectionHeader struct {
	Name        [4]byte
	Length, Sum uint16
}

// puzFile is a .puz file with its text still encoded.
type puzFile struct {
	puzHeader
	solution, player []byte
	texts            [][]byte // title, author, copyright, the clues, notes
}

func (f *puzFile) isUTF8() bool { return f.Version[0] >= '2' }

func checksum(parts ...[]byte) (sum uint16) {
	for _, part := range parts {
		for _, b := range part {
			sum = bits.RotateLeft16(sum, -1) + uint16(b)
		}
	}
	return sum
}

// sums computes what the header must hold for the file's content.
func (f *puzFile) sums() puzSums {
	var summed []byte
	for i, s := range f.texts {
		switch isNotes := i == len(f.texts)-1; {
		case i >= 3 && !isNotes:
			summed = append(summed, s...)
		case len(s) > 0 && (!isNotes || bytes.Compare(f.Version[:3], []byte("1.3")) >= 0):
			summed = append(append(summed, s...), 0)
		}
	}
	shape, _ := binary.Append(nil, binary.LittleEndian, f.Shape)
	sums := puzSums{
		File:  checksum(shape, f.solution, f.player, summed),
		Magic: [12]byte([]byte(puzMagic)),
		Shape: checksum(shape),
	}
	const mask = "ICHEATED"
	for i, part := range [][]byte{shape, f.solution, f.player, summed} {
		sum := checksum(part)
		sums.Masked[i], sums.Masked[i+4] = mask[i]^byte(sum), mask[i+4]^byte(sum>>8)
	}
	return sums
}

// .puz has no field for a link or a date, so they end the notes, where they
// also survive being saved by a solving app.
var sourceLine = regexp.MustCompile(`(?:^|\n\n|\r\n\r\n)Source(?: \(daily mini for ([\d-]{10})\))?: (\S+/crosswords/([\w-]+)\S*)$`)

func notesWithSource(p *Puzzle) string {
	if p.URL == "" {
		return p.Notes
	}
	line := "Source: " + p.URL
	if !p.Date.IsZero() {
		line = "Source (daily mini for " + p.Date.String() + "): " + p.URL
	}
	if p.Notes == "" {
		return line
	}
	return p.Notes + "\n\n" + line
}

func (p *Puzzle) setNotesAndSource(notes string) {
	p.Notes = notes
	if match := sourceLine.FindStringSubmatch(notes); match != nil {
		p.Notes, p.URL, p.ID = notes[:len(notes)-len(match[0])], match[2], match[3]
		p.Date, _ = ParseDate(match[1]) // none is fine
	}
}
