package puzzle

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// answer is a run of cells, with the clue that the puzzle holds for it.
type answer struct {
	*Clue
	direction Direction
	// isListed is set once one of the file's clues has been given to it.
	isListed bool
}

func (a *answer) ref() ClueRef { return ClueRef{Direction: a.direction, Number: a.Number} }

// answerName is how a file points to an answer. The direction may be left out.
type answerName struct {
	direction Direction
	label     string
}

type answerStart struct {
	direction Direction
	cell      int
}

// answerIndex finds a puzzle's answers in the ways that files name them.
type answerIndex struct {
	puzzle      *Puzzle
	byDirection map[Direction][]*answer
	byName      map[answerName]*answer
	byStart     map[answerStart]*answer
}

func indexAnswers(p *Puzzle) (*answerIndex, error) {
	index := &answerIndex{
		puzzle:      p,
		byDirection: map[Direction][]*answer{},
		byName:      map[answerName]*answer{},
		byStart:     map[answerStart]*answer{},
	}
	for _, direction := range directions {
		clues := p.clues(direction)
		for i := range clues {
			if err := index.add(&answer{Clue: &clues[i], direction: direction}); err != nil {
				return nil, err
			}
		}
	}
	for _, found := range index.all() {
		index.addOtherNames(found)
	}
	return index, nil
}

func (x *answerIndex) all() []*answer {
	return slices.Concat(x.byDirection[Across], x.byDirection[Down])
}

func (x *answerIndex) add(found *answer) error {
	cell := x.puzzle.index(found.Row, found.Col)
	x.byDirection[found.direction] = append(x.byDirection[found.direction], found)
	x.byStart[answerStart{direction: found.direction, cell: cell}] = found
	if found.Number == 0 {
		return nil
	}
	name := answerName{direction: found.direction, label: strconv.Itoa(found.Number)}
	if x.byName[name] != nil {
		return variety("a number that starts several %s answers, as at %s", found.direction, x.puzzle.place(cell))
	}
	x.byName[name] = found
	return nil
}

// addOtherNames lets a letter or a mark in an answer's first cell name it, unless that name is taken.
func (x *answerIndex) addOtherNames(found *answer) {
	p := x.puzzle
	cell := p.index(found.Row, found.Col)
	for label := range strings.FieldsSeq(p.Labels[cell] + " " + p.Given[cell]) {
		name := answerName{direction: found.direction, label: label}
		if x.byName[name] == nil {
			x.byName[name] = found
		}
	}
}

// named returns the answer of that name, or nil. A name with no direction means
// the near direction, unless only the other has such an answer, or a likely one.
func (x *answerIndex) named(name answerName, near Direction, isLikely func(*answer) bool) *answer {
	if name.direction != "" {
		return x.byName[name]
	}
	same := x.byName[answerName{direction: near, label: name.label}]
	other := x.byName[answerName{direction: near.other(), label: name.label}]
	if same == nil {
		return other
	}
	if other != nil && isLikely(other) && !isLikely(same) {
		return other
	}
	return same
}

// numberWithDirection is a number such as "5", "5a", "5 dn" or "5-Across".
var numberWithDirection = regexp.MustCompile(`(?i)^0*(\d+)[ .-]*(?:(a|ac|across)|(d|dn|down))?\.?$`)

// parseName reads one of the names in a clue's number.
func parseName(written string) answerName {
	written = strings.TrimSpace(written)
	match := numberWithDirection.FindStringSubmatch(written)
	switch {
	case match == nil:
		first, _, _ := strings.Cut(written, "-") // "2-3" runs from the cell marked 2 to the one marked 3
		return answerName{label: first}
	case match[2] != "":
		return answerName{direction: Across, label: match[1]}
	case match[3] != "":
		return answerName{direction: Down, label: match[1]}
	}
	return answerName{label: match[1]}
}

// along returns the whole answers that a clue's cells run along, or nil if they
// do anything else. Programs count columns and rows from 0 or from 1, so the
// answer that the clue's number names, if any, settles which.
func (x *answerIndex) along(coordinates [][2]int, direction Direction, named *answer) []*answer {
	fromOne := x.trace(coordinates, 1, direction)
	fromZero := x.trace(coordinates, 0, direction)
	if fromOne == nil || slices.Contains(fromZero, named) {
		return fromZero
	}
	return fromOne
}

func (x *answerIndex) trace(coordinates [][2]int, base int, direction Direction) []*answer {
	p := x.puzzle
	cells := make([]int, len(coordinates))
	for i, pair := range coordinates {
		col := pair[0] - base
		row := pair[1] - base
		if min(col, row) < 0 || col >= p.Width || row >= p.Height {
			return nil
		}
		cells[i] = p.index(row, col)
	}
	var answers []*answer
	for len(cells) > 0 {
		next := x.atStartOf(cells, direction)
		if next == nil {
			next = x.atStartOf(cells, direction.other())
		}
		if next == nil {
			return nil
		}
		answers = append(answers, next)
		cells = cells[next.Length:]
	}
	return answers
}

// atStartOf returns the answer that the first of the cells make up, or nil.
func (x *answerIndex) atStartOf(cells []int, direction Direction) *answer {
	found := x.byStart[answerStart{direction: direction, cell: cells[0]}]
	if found == nil || found.Length > len(cells) {
		return nil
	}
	for n, cell := range cells[:found.Length] {
		if cell != cells[0]+n*x.puzzle.step(direction) {
			return nil
		}
	}
	return found
}
