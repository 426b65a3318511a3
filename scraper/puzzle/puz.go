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
)

// Bits of a file's type and state.
const (
	puzNormal      = 0x0001
	puzDiagramless = 0x0400
	puzNoSolution  = 0x0002
	puzScrambled   = 0x0004
)

// Bytes of the two grids.
const (
	puzBlock = '.'
	// puzHidden is a block of a diagramless puzzle, and Crosshare's hidden cell.
	puzHidden = ':'
	puzEmpty  = '-'
)

// Bits of a cell in the flags section.
const (
	flagWasWrong = 0x10
	flagWrong    = 0x20
	flagRevealed = 0x40
	flagCircled  = 0x80
)

// Names of the sections after the text.
const (
	sectionRebusGrid  = "GRBS" // for each cell, its key in the table plus one, or 0
	sectionRebusTable = "RTBL" // " 0:STAR; 2:MOON;"
	sectionTimer      = "LTIM" // "seconds,stopped"
	sectionFlags      = "GEXT"
	sectionRebusFill  = "RUSR" // for each cell, what the solver entered and a NUL

	// These two are our own, in JSON. Other readers skip them.
	sectionAlternates = "ALTS"
	sectionMarkup     = "MKUP"
)

// maxRebusLength bounds a rebus, which a file gives once for any number of cells.
const maxRebusLength = 1000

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
	solution, fill           []byte
	title, author, copyright []byte
	clues                    [][]byte
	notes                    []byte
	sections                 map[string][]byte
}

// puzMarkup is the markup section. It has the spans of each text that would
// not read back from its spoiler marks alone.
type puzMarkup struct {
	// Clues are keyed by their place in the file, from 0.
	Clues map[int][]Span `json:"clues,omitempty"`
	Notes []Span         `json:"notes,omitempty"`
}

// texts points to the NUL-terminated strings, in the file's order.
func (f *puzFile) texts() []*[]byte {
	texts := []*[]byte{&f.title, &f.author, &f.copyright}
	for i := range f.clues {
		texts = append(texts, &f.clues[i])
	}
	return append(texts, &f.notes)
}

func (f *puzFile) isUTF8() bool { return f.Version[0] >= '2' }

// sums computes what the header must hold for the file's content.
func (f *puzFile) sums() puzSums {
	shape, _ := binary.Append(nil, binary.LittleEndian, f.Shape) // a fixed-size value always encodes
	parts := [][]byte{shape, f.solution, f.fill, f.summedText()}
	sums := puzSums{
		File:  checksum(parts...),
		Magic: [12]byte([]byte(puzMagic)),
		Shape: checksum(shape),
	}
	const mask = "ICHEATED"
	for i, part := range parts {
		sum := checksum(part)
		sums.Masked[i] = mask[i] ^ byte(sum)
		sums.Masked[i+4] = mask[i+4] ^ byte(sum>>8)
	}
	return sums
}

// summedText returns the text that the checksums cover. A clue counts without
// its NUL, an empty string not at all, and the notes only from version 1.3.
func (f *puzFile) summedText() []byte {
	var summed []byte
	addWithNUL := func(s []byte) {
		if len(s) > 0 {
			summed = append(summed, s...)
			summed = append(summed, 0)
		}
	}
	addWithNUL(f.title)
	addWithNUL(f.author)
	addWithNUL(f.copyright)
	summed = append(summed, bytes.Join(f.clues, nil)...)
	if string(f.Version[:3]) >= "1.3" {
		addWithNUL(f.notes)
	}
	return summed
}

func checksum(parts ...[]byte) uint16 {
	var sum uint16
	for _, part := range parts {
		for _, b := range part {
			sum = bits.RotateLeft16(sum, -1) + uint16(b)
		}
	}
	return sum
}

// sourceLine ends the notes with the date, the link and the id in that link.
// .puz has no field for them, and there they survive being saved by a solving app.
var sourceLine = regexp.MustCompile(`(?:^|\n\n|\r\n\r\n)` +
	`Source(?: \(daily mini for ([\d-]{10})\))?: (\S+/crosswords/([\w-]+)\S*)$`)

func (p *Puzzle) withSource(notes string) string {
	if p.URL == "" {
		return notes
	}
	line := "Source: " + p.URL
	if !p.Date.IsZero() {
		line = "Source (daily mini for " + p.Date.String() + "): " + p.URL
	}
	if notes == "" {
		return line
	}
	return notes + "\n\n" + line
}

// readSource sets what the source line gives, and returns the notes without it.
func (p *Puzzle) readSource(notes string) string {
	match := sourceLine.FindStringSubmatch(notes)
	if match == nil {
		return notes
	}
	p.Date, _ = ParseDate(match[1]) // a puzzle need not have one
	p.URL = match[2]
	p.ID = match[3]
	return notes[:len(notes)-len(match[0])]
}
