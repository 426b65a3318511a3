package puzzle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Direction is the way that an answer runs.
type Direction string

// The directions.
const (
	Across Direction = "across"
	Down   Direction = "down"
)

var directions = []Direction{Across, Down}

func (d Direction) other() Direction {
	if d == Across {
		return Down
	}
	return Across
}

// Clue is a clue with the place of its answer. Row and Col count from 0, and
// Length counts cells.
type Clue struct {
	// Number is 0 only in a puzzle with [Puzzle.Labels], for an answer that has none.
	Number int `json:"number"`
	// Text is the whole clue with no styles, so it gives any spoiler away.
	Text   string `json:"text"`
	Row    int    `json:"row"`
	Col    int    `json:"col"`
	Length int    `json:"length"`

	// Markup is Text with its styles, if it has any. Draw [Clue.Spans].
	Markup []Span `json:"markup,omitempty"`
	// Label is shown in place of Number, such as "5/3/1A".
	Label string `json:"label,omitempty"`
	// Enumeration gives the lengths of the answer's words, such as "3,4".
	Enumeration string `json:"enumeration,omitempty"`
	// Continued lists the further answers that this clue covers.
	Continued []ClueRef `json:"continued,omitempty"`
	// PartOf is the clue that continues in this answer.
	PartOf ClueRef `json:"partOf,omitzero"`
	// Unclued marks an answer that the puzzle gives no clue for.
	Unclued bool `json:"unclued,omitempty"`
}

// ClueRef names a clue. The zero ClueRef names none.
type ClueRef struct {
	Direction Direction `json:"direction"`
	Number    int       `json:"number"`
}

// IsZero reports whether r names no clue.
func (r ClueRef) IsZero() bool { return r == ClueRef{} }

// String returns a name such as "5 across".
func (r ClueRef) String() string { return fmt.Sprintf("%d %s", r.Number, r.Direction) }

// SetClues numbers the grid and fills Across and Down from texts given by clue
// number. It fails unless each answer gets exactly one clue.
func (p *Puzzle) SetClues(across, down map[int]string) error {
	if err := p.validateGrid(); err != nil {
		return err
	}
	p.Across, p.Down = p.findAnswers()
	if len(p.Across) == 0 && len(p.Down) == 0 {
		return errors.New("expected a grid with answers, found none")
	}
	if err := p.setTexts(Across, across); err != nil {
		return err
	}
	return p.setTexts(Down, down)
}

func (p *Puzzle) setTexts(direction Direction, texts map[int]string) error {
	clues := p.clues(direction)
	if len(texts) != len(clues) {
		return fmt.Errorf("expected %d %s clues for this grid, found %d", len(clues), direction, len(texts))
	}
	for i := range clues {
		text, ok := texts[clues[i].Number]
		if !ok {
			return fmt.Errorf("expected a clue for %d %s, found none", clues[i].Number, direction)
		}
		clues[i].Text = text
	}
	return nil
}

func (p *Puzzle) clues(direction Direction) []Clue {
	if direction == Across {
		return p.Across
	}
	return p.Down
}

// cluesInOrder returns the clues by their first cell, across before down.
func (p *Puzzle) cluesInOrder() []*Clue {
	ordered := make([]*Clue, 0, len(p.Across)+len(p.Down))
	for _, direction := range directions {
		clues := p.clues(direction)
		for i := range clues {
			ordered = append(ordered, &clues[i])
		}
	}
	slices.SortStableFunc(ordered, func(a, b *Clue) int {
		return cmp.Compare(p.index(a.Row, a.Col), p.index(b.Row, b.Col))
	})
	return ordered
}

// findAnswers returns a blank clue, with the usual number, for each run of two
// or more cells between blocks, bars and edges.
func (p *Puzzle) findAnswers() (across, down []Clue) {
	across = []Clue{}
	down = []Clue{}
	number := 0
	for row := range p.Height {
		for col := range p.Width {
			width := p.answerLength(p.index(row, col), Across)
			height := p.answerLength(p.index(row, col), Down)
			if width > 0 || height > 0 {
				number++
			}
			if width > 0 {
				across = append(across, Clue{Number: number, Row: row, Col: col, Length: width})
			}
			if height > 0 {
				down = append(down, Clue{Number: number, Row: row, Col: col, Length: height})
			}
		}
	}
	return across, down
}

// answerLength returns the length of the answer that starts at cell i, or 0 if none does.
func (p *Puzzle) answerLength(i int, direction Direction) int {
	step := p.step(direction)
	if p.joinsNext(i-step, direction) || !p.joinsNext(i, direction) {
		return 0
	}
	length := 1
	for cell := i; p.joinsNext(cell, direction); cell += step {
		length++
	}
	return length
}

// step is the difference between the indexes of neighbouring cells.
func (p *Puzzle) step(direction Direction) int {
	if direction == Across {
		return 1
	}
	return p.Width
}

// joinsNext reports whether an answer runs from cell i into the next cell.
func (p *Puzzle) joinsNext(i int, direction Direction) bool {
	next := i + p.step(direction)
	if !p.isOpen(i) || !p.isOpen(next) {
		return false
	}
	if direction == Down {
		return !has(p.Bars.Below, i)
	}
	endsRow := next%p.Width == 0
	return !endsRow && !has(p.Bars.Right, i)
}

// isOpen reports whether i is a cell of the grid that takes a letter.
func (p *Puzzle) isOpen(i int) bool {
	return i >= 0 && i < p.Width*p.Height && p.solution(i) != Block
}
