package puzzle

import (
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

// sectionOrder is Across Lite's, followed by our own sections.
var sectionOrder = []string{
	sectionRebusGrid, sectionRebusTable, sectionTimer, sectionFlags, sectionRebusFill,
	sectionAlternates, sectionMarkup,
}

func needsIPuz(format string, args ...any) error {
	return fmt.Errorf("%w: .puz has no way to write %s; use ipuz", ErrUnsupported, fmt.Sprintf(format, args...))
}

func encodePuz(p *Puzzle) ([]byte, error) {
	if feature := featureBeyondPuz(p); feature != "" {
		return nil, needsIPuz("%s", feature)
	}
	f := &puzFile{sections: map[string][]byte{}}
	f.Shape = puzShape{
		Width:  uint8(p.Width),
		Height: uint8(p.Height),
		Clues:  uint16(len(p.Across) + len(p.Down)),
		Type:   puzNormal,
	}
	// The texts come first: they decide the version, and so what a cell can hold.
	if err := f.writeTexts(p); err != nil {
		return nil, err
	}
	if err := f.writeSolution(p); err != nil {
		return nil, err
	}
	if err := f.writeFill(p); err != nil {
		return nil, err
	}
	f.writeFlagsAndTimer(p)
	if len(p.Alternates) > 0 {
		f.sections[sectionAlternates], _ = json.Marshal(p.Alternates) // numbers and strings always encode
	}
	return f.join()
}

// featureBeyondPuz names something in p that .puz has no place for, or returns "".
func featureBeyondPuz(p *Puzzle) string {
	switch {
	case !p.Bars.IsZero():
		return "bars"
	case len(p.Shaded) > 0:
		return "shaded cells"
	case len(p.Hidden) > 0:
		return "hidden cells"
	case len(p.Labels) > 0:
		return "a numbering of the puzzle's own"
	case len(p.Given) > 0:
		return "given letters"
	}
	for _, clue := range slices.Concat(p.Across, p.Down) {
		switch {
		case len(clue.Continued) > 0:
			return "linked clues"
		case clue.Enumeration != "":
			return "enumerations"
		case clue.Label != "":
			return "labels on clues"
		case clue.Unclued:
			return "unclued answers"
		}
	}
	return ""
}

func (f *puzFile) writeTexts(p *Puzzle) error {
	markup := puzMarkup{Clues: map[int][]Span{}}
	f.title = []byte(p.Title)
	f.author = []byte(p.Author)
	f.copyright = []byte(p.Copyright)
	for i, clue := range p.cluesInOrder() {
		spans := clue.Spans()
		f.clues = append(f.clues, []byte(markedText(spans)))
		if !readsBackFromMarks(spans) {
			markup.Clues[i] = spans
		}
	}
	notes := p.NotesSpans()
	f.notes = []byte(p.withSource(markedText(notes)))
	if !readsBackFromMarks(notes) {
		markup.Notes = notes
	}
	if len(markup.Clues) > 0 || len(markup.Notes) > 0 {
		f.sections[sectionMarkup], _ = json.Marshal(markup) // spans always encode
	}
	return f.encodeTexts()
}

func readsBackFromMarks(spans []Span) bool {
	return slices.Equal(puzSpans(markedText(spans), nil), spans)
}

// encodeTexts makes the file version 1.3, which more apps open, if all its
// text fits Latin-1. Otherwise the text stays UTF-8, in version 2.0.
func (f *puzFile) encodeTexts() error {
	fitsLatin1 := true
	for _, text := range f.texts() {
		if slices.Contains(*text, 0) {
			return needsIPuz("a NUL character")
		}
		_, fits := latin1(string(*text))
		fitsLatin1 = fitsLatin1 && fits
	}
	if !fitsLatin1 {
		copy(f.Version[:], "2.0")
		return nil
	}
	copy(f.Version[:], "1.3")
	for _, text := range f.texts() {
		*text, _ = latin1(string(*text))
	}
	return nil
}

// latin1 encodes s. It does not fit if a reader could take the bytes for other
// text, as those that try UTF-8 or Windows-1252 would.
func latin1(s string) (encoded []byte, fits bool) {
	encoded, err := charmap.ISO8859_1.NewEncoder().Bytes([]byte(s))
	return encoded, err == nil && puzText(encoded) == s
}

// encodeCell returns a cell's letters at one byte each, which in a UTF-8 file leaves only ASCII.
func (f *puzFile) encodeCell(cell string) (letters []byte, fits bool) {
	letters, fits = latin1(cell)
	isASCII := len(cell) == utf8.RuneCountInString(cell)
	isSyntax := strings.ContainsAny(cell, ":;") || strings.HasPrefix(cell, Block)
	isUnprintable := strings.ContainsFunc(cell, unicode.IsControl)
	if isSyntax || isUnprintable || len(cell) > maxRebusLength {
		return nil, false
	}
	return letters, fits && (isASCII || !f.isUTF8())
}

func (f *puzFile) writeSolution(p *Puzzle) error {
	rebuses := map[int]string{}
	for i, cell := range slices.Concat(p.Rows...) {
		if cell == Block {
			f.solution = append(f.solution, puzBlock)
			continue
		}
		letters, fits := f.encodeCell(cell)
		if !fits {
			return needsIPuz("the cell at %s, as a cell must be Latin-1, or ASCII if any text is not", p.place(i))
		}
		f.solution = append(f.solution, letters[0])
		if len(letters) > 1 {
			rebuses[i] = string(letters)
		}
	}
	return f.writeRebuses(rebuses)
}

// writeRebuses takes the encoded solutions of the rebus cells.
func (f *puzFile) writeRebuses(byCell map[int]string) error {
	if len(byCell) == 0 {
		return nil
	}
	keys := map[string]int{}
	grid := make([]byte, len(f.solution))
	var table []byte
	for i := range grid {
		rebus, isRebus := byCell[i]
		if !isRebus {
			continue
		}
		if _, listed := keys[rebus]; !listed {
			keys[rebus] = rebusKey(len(keys))
			table = fmt.Appendf(table, "%2d:%s;", keys[rebus], rebus)
		}
		grid[i] = byte(keys[rebus] + 1)
	}
	if len(keys) > maxRebuses {
		return needsIPuz("over %d different rebuses", maxRebuses)
	}
	f.sections[sectionRebusGrid] = grid
	f.sections[sectionRebusTable] = table
	return nil
}

// rebusKey uses up the even keys before the odd ones. The Crosscue app looks
// for the key after the right one first, so it misreads consecutive keys.
func rebusKey(n int) int {
	const evenKeys = maxRebuses / 2
	if n < evenKeys {
		return 2 * n
	}
	return 2*(n-evenKeys) + 1
}

func (f *puzFile) writeFill(p *Puzzle) error {
	var rebuses []byte
	for i := range f.solution {
		letters, fits := f.encodeCell(p.entered(i))
		switch {
		case !p.isOpen(i):
			f.fill = append(f.fill, puzBlock)
		case !fits:
			return needsIPuz("what was entered at %s", p.place(i))
		case len(letters) == 0:
			f.fill = append(f.fill, puzEmpty)
		default:
			f.fill = append(f.fill, letters[0])
			if len(letters) > 1 || letters[0] == puzEmpty {
				rebuses = append(rebuses, letters...)
			}
		}
		rebuses = append(rebuses, 0)
	}
	if len(rebuses) > len(f.fill) { // there is more than a NUL for each cell
		f.sections[sectionRebusFill] = rebuses
	}
	return nil
}

func (f *puzFile) writeFlagsAndTimer(p *Puzzle) {
	flags := make([]byte, len(f.solution))
	set := func(flag byte, cells []int) {
		for _, i := range cells {
			flags[i] |= flag
		}
	}
	set(flagCircled, p.Circled)
	if p.Progress != nil {
		set(flagRevealed, p.Progress.Revealed)
		set(flagWasWrong, p.Progress.Checked)
	}
	if slices.Max(flags) != 0 {
		f.sections[sectionFlags] = flags
	}
	if p.Progress.Elapsed() > 0 {
		const stopped = 1
		f.sections[sectionTimer] = fmt.Appendf(nil, "%d,%d", p.Progress.ElapsedMs/1000, stopped)
	}
}

// join returns the file's bytes, with their checksums.
func (f *puzFile) join() ([]byte, error) {
	f.Sums = f.sums()
	out, _ := binary.Append(nil, binary.LittleEndian, f.puzHeader) // a fixed-size value always encodes
	out = append(out, f.solution...)
	out = append(out, f.fill...)
	for _, text := range f.texts() {
		out = append(out, *text...)
		out = append(out, 0)
	}
	for _, name := range sectionOrder {
		data, ok := f.sections[name]
		if !ok {
			continue
		}
		if len(data) > math.MaxUint16 {
			return nil, needsIPuz("a %s section over 64 KB", name)
		}
		header := puzSectionHeader{Name: [4]byte([]byte(name)), Length: uint16(len(data)), Sum: checksum(data)}
		out, _ = binary.Append(out, binary.LittleEndian, header)
		out = append(out, data...)
		out = append(out, 0)
	}
	return out, nil
}
