package puzzle

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

func decodePuz(data []byte) (*Puzzle, error) {
	f, err := splitPuz(data)
	if err != nil {
		return nil, err
	}
	p := &Puzzle{
		Width:      int(f.Shape.Width),
		Height:     int(f.Shape.Height),
		NoSolution: f.noSolution(),
	}
	if err := f.check(); err != nil {
		return nil, err
	}
	if err := f.readGrid(p); err != nil {
		return nil, err
	}
	if err := f.readTexts(p); err != nil {
		return nil, err
	}
	if err := f.readProgress(p); err != nil {
		return nil, err
	}
	return p, p.Validate()
}

func (f *puzFile) noSolution() string {
	switch {
	case f.Shape.State&puzScrambled != 0:
		return solutionScrambled
	case f.Shape.State&puzNoSolution != 0:
		return solutionAbsent
	}
	return ""
}

// check finds the damage that sound checksums can hide.
func (f *puzFile) check() error {
	for _, name := range []string{sectionRebusGrid, sectionFlags} {
		section, ok := f.sections[name]
		if ok && len(section) != len(f.solution) {
			return fmt.Errorf("expected %d cells in its %s section, found %d", len(f.solution), name, len(section))
		}
	}
	if !f.isUTF8() {
		return nil
	}
	for i, text := range f.texts() {
		if !utf8.Valid(*text) {
			return fmt.Errorf("expected UTF-8 in a version 2 file, found another encoding in string %d", i+1)
		}
	}
	if !utf8.Valid(f.sections[sectionRebusTable]) {
		return errors.New("expected UTF-8 in a version 2 file, found another encoding in its rebus table")
	}
	return nil
}

// puzText decodes a string. Many programs put UTF-8 in a version 1 file, and
// text in a one-byte encoding is hardly ever valid as UTF-8.
func puzText(encoded []byte) string {
	if utf8.Valid(encoded) {
		return string(encoded)
	}
	text, _ := charmap.Windows1252.NewDecoder().Bytes(encoded) // each byte decodes to something
	return string(text)
}

// puzLetter decodes a cell of either grid, which is one byte even in a UTF-8 file.
func puzLetter(b byte) (letter string, ok bool) {
	r := charmap.Windows1252.DecodeByte(b)
	return string(r), r != utf8.RuneError && !unicode.IsControl(r)
}

func isPuzBlock(b byte) bool { return b == puzBlock || b == puzHidden }

func (f *puzFile) isDiagramless() bool { return f.Shape.Type&puzDiagramless != 0 }

func (f *puzFile) readGrid(p *Puzzle) error {
	rebuses, err := f.readRebuses(p)
	if err != nil {
		return err
	}
	cells := make([]string, len(f.solution))
	for i, b := range f.solution {
		letter, isLetter := puzLetter(b)
		switch {
		case !isLetter || f.isFalseBlock(i):
			return fmt.Errorf("its solution is damaged at %s", p.place(i))
		case isPuzBlock(b):
			cells[i] = Block
		case p.NoSolution == solutionScrambled:
			cells[i] = ""
		case rebuses[i] != "":
			cells[i] = rebuses[i]
		default:
			cells[i] = letter
		}
		if b == puzHidden && !f.isDiagramless() {
			p.Hidden = append(p.Hidden, i)
		}
	}
	p.Rows = p.toRows(cells)
	p.Circled = f.flagged(flagCircled)
	return readOwnSection(f, sectionAlternates, &p.Alternates)
}

// isFalseBlock reports whether only the solution has a block in cell i. Crosshare
// keeps the low byte of a letter, which for some letters is that of a block.
func (f *puzFile) isFalseBlock(i int) bool {
	return isPuzBlock(f.solution[i]) && !isPuzBlock(f.fill[i]) && !f.isDiagramless()
}

// flagged returns the cells that have any of the flags.
func (f *puzFile) flagged(flags byte) []int {
	var cells []int
	for i, set := range f.sections[sectionFlags] {
		if set&flags != 0 {
			cells = append(cells, i)
		}
	}
	return cells
}

func readOwnSection[T any](f *puzFile, name string, value *T) error {
	section, ok := f.sections[name]
	if !ok {
		return nil
	}
	if err := unmarshal(section, value); err != nil {
		return fmt.Errorf("in its %s section: %w", name, err)
	}
	return nil
}

// readRebuses returns the solutions of the rebus cells.
func (f *puzFile) readRebuses(p *Puzzle) (map[int]string, error) {
	table := puzText(f.sections[sectionRebusTable])
	grid, hasGrid := f.sections[sectionRebusGrid]
	if table != "" && !hasGrid {
		return nil, errors.New("it has rebus answers but not their cells")
	}
	byKey := parseRebusTable(table)
	byCell := map[int]string{}
	for i, keyPlusOne := range grid {
		if keyPlusOne == 0 {
			continue
		}
		rebus := byKey[int(keyPlusOne)-1]
		if rebus == "" {
			return nil, fmt.Errorf("the rebus at %s is missing from its table", p.place(i))
		}
		if len(rebus) > maxRebusLength {
			return nil, variety("a rebus of over %d bytes", maxRebusLength)
		}
		byCell[i] = rebus
	}
	return byCell, nil
}

func parseRebusTable(table string) map[int]string {
	byKey := map[int]string{}
	for entry := range strings.SplitSeq(table, ";") {
		label, rebus, _ := strings.Cut(entry, ":")
		if key, err := strconv.Atoi(strings.TrimSpace(label)); err == nil {
			byKey[key] = rebus
		}
	}
	return byKey
}

func (f *puzFile) readTexts(p *Puzzle) error {
	var markup puzMarkup
	if err := readOwnSection(f, sectionMarkup, &markup); err != nil {
		return err
	}
	p.Title = puzText(f.title)
	p.Author = puzText(f.author)
	p.Copyright = puzText(f.copyright)
	notes := p.readSource(puzText(f.notes))
	p.SetNotesSpans(puzSpans(notes, markup.Notes))

	p.Across, p.Down = p.findAnswers()
	clues := p.cluesInOrder()
	if len(clues) != len(f.clues) {
		return fmt.Errorf("expected %d clues for its grid, found %d", len(clues), len(f.clues))
	}
	for i, clue := range clues {
		clue.SetSpans(puzSpans(puzText(f.clues[i]), markup.Clues[i]))
	}
	return nil
}

// puzSpans returns the spans of a text: those of the markup section, unless it
// has none or another program has changed the text since.
func puzSpans(text string, kept []Span) []Span {
	if markedText(kept) == text {
		return kept
	}
	return findSpoilers([]Span{{Text: text}})
}

func (f *puzFile) readProgress(p *Puzzle) error {
	rebuses, err := f.readRebusFill()
	if err != nil {
		return err
	}
	fill := make([]string, len(f.fill))
	for i, b := range f.fill {
		letter, isLetter := puzLetter(b)
		isBlank := b == puzEmpty || b == ' ' || isPuzBlock(b)
		switch {
		case !p.isOpen(i):
			fill[i] = ""
		case rebuses[i] != "":
			fill[i] = rebuses[i]
		case isLetter && !isBlank:
			fill[i] = letter
		}
	}
	p.setProgress(Progress{
		Fill:      p.toRows(fill),
		ElapsedMs: f.readTimer(),
		Revealed:  f.flagged(flagRevealed),
		Checked:   f.flagged(flagWasWrong | flagWrong),
	})
	return nil
}

// readRebusFill returns what the solver entered as a rebus, by cell.
func (f *puzFile) readRebusFill() ([]string, error) {
	rebuses := make([]string, len(f.fill))
	section, ok := f.sections[sectionRebusFill]
	if !ok {
		return rebuses, nil
	}
	entries := bytes.Split(section, []byte{0})
	if len(entries) < len(rebuses) {
		return nil, fmt.Errorf("expected %d cells in its %s section, found fewer", len(rebuses), sectionRebusFill)
	}
	for i := range rebuses {
		rebuses[i] = puzText(entries[i])
	}
	return rebuses, nil
}

// readTimer returns milliseconds. A timer that cannot be read counts as none,
// since the puzzle is whole without it.
func (f *puzFile) readTimer() int64 {
	written, _, _ := strings.Cut(string(f.sections[sectionTimer]), ",")
	seconds, err := strconv.ParseUint(strings.TrimSpace(written), 10, 32)
	if err != nil {
		return 0
	}
	return int64(seconds) * 1000
}
