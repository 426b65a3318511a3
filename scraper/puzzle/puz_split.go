package puzzle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

func cutOff(where string) error { return fmt.Errorf("the file is cut off in its %s", where) }

// splitPuz finds the parts of a .puz file, and checks them against their checksums.
func splitPuz(data []byte) (*puzFile, error) {
	f := &puzFile{}
	rest, err := f.splitHeader(data)
	if err != nil {
		return nil, err
	}
	cells := int(f.Shape.Width) * int(f.Shape.Height)
	if len(rest) < 2*cells {
		return nil, cutOff("grid")
	}
	f.solution = rest[:cells]
	f.fill = rest[cells : 2*cells]
	rest, err = f.splitTexts(rest[2*cells:])
	if err != nil {
		return nil, err
	}
	if f.sums() != f.Sums {
		return nil, errors.New("its checksums do not match its content")
	}
	if err := f.splitSections(rest); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *puzFile) splitHeader(data []byte) (rest []byte, err error) {
	size, err := binary.Decode(data, binary.LittleEndian, &f.puzHeader)
	if err != nil {
		return nil, cutOff("header")
	}
	if f.Version[0] != '1' && f.Version[0] != '2' {
		return nil, errors.New("expected .puz version 1.x or 2.x, found another")
	}
	if f.Shape.Width == 0 || f.Shape.Height == 0 {
		return nil, errors.New("its grid has no cells")
	}
	return data[size:], nil
}

func (f *puzFile) splitTexts(data []byte) (rest []byte, err error) {
	f.clues = make([][]byte, f.Shape.Clues)
	for _, text := range f.texts() {
		end := bytes.IndexByte(data, 0)
		if end < 0 {
			return nil, cutOff("text")
		}
		*text = data[:end]
		data = data[end+1:]
	}
	return data, nil
}

func (f *puzFile) splitSections(data []byte) error {
	f.sections = map[string][]byte{}
	for count := 1; !isPadding(data); count++ {
		var header puzSectionHeader
		start, err := binary.Decode(data, binary.LittleEndian, &header)
		end := start + int(header.Length)
		if err != nil || end >= len(data) {
			return cutOff("sections")
		}
		if checksum(data[start:end]) != header.Sum {
			// In a damaged file the name may be a piece of a clue, so it is not given.
			return fmt.Errorf("the checksum of section %d after its text does not match", count)
		}
		name := string(header.Name[:])
		if name == sectionRebusTable {
			// Crosshare counts UTF-16 units, so its table runs on to the NUL.
			overrun := bytes.IndexByte(data[end:], 0)
			if overrun < 0 {
				return cutOff("sections")
			}
			end += overrun
		}
		f.sections[name] = data[start:end]
		data = data[end+1:]
	}
	return nil
}

// isPadding reports whether no section starts here. Line ends and filler after the last one are common.
func isPadding(data []byte) bool {
	const headerSize = 8
	header := data[:min(len(data), headerSize)]
	return len(bytes.Trim(header, "\x00\r\n \x1a")) == 0
}
