package puzzle

import (
	"errors"
	"fmt"
)

// SetClues numbers the grid and fills Across and Down from texts given by clue
// number. It fails unless each answer gets exactly one clue.
func (p *Puzzle) SetClues(across, down map[int]string) error {
	if err := p.validateGrid(); err != nil {
		return err
	}
	p.Across, p.Down = p.number()
	if len(p.Across)+len(p.Down) == 0 {
		return errors.New("expected a grid with answers, found none")
	}
	if err := fill(p.Across, across, "across"); err != nil {
		return err
	}
	return fill(p.Down, down, "down")
}

func fill(clues []Clue, texts map[int]string, direction string) error {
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

// number finds the answers: runs of two or more cells between blocks, bars and edges.
func (p *Puzzle) number() (across, down []Clue) {
	open := func(row, col int) bool {
		return row >= 0 && col >= 0 && row < p.Height && col < p.Width && p.Rows[row][col] != Block
	}
	// length is 0 unless an answer starts at the cell and runs by the given step.
	length := func(row, col, rowStep, colStep int, bars []int) int {
		joined := func(n int) bool {
			r, c := row+n*rowStep, col+n*colStep
			return open(r, c) && open(r+rowStep, c+colStep) && !has(bars, r*p.Width+c)
		}
		if joined(-1) || !joined(0) {
			return 0
		}
		n := 1
		for joined(n) {
			n++
		}
		return n + 1
	}
	across, down = []Clue{}, []Clue{}
	number := 0
	for row := range p.Height {
		for col := range p.Width {
			wide, tall := length(row, col, 0, 1, p.Bars.Right), length(row, col, 1, 0, p.Bars.Below)
			if wide+tall > 0 {
				number++
			}
			if wide > 0 {
				across = append(across, Clue{Number: number, Row: row, Col: col, Length: wide})
			}
			if tall > 0 {
				down = append(down, Clue{Number: number, Row: row, Col: col, Length: tall})
			}
		}
	}
	return across, down
}

// interleaved returns the clues in .puz order: by number, across first.
func (p *Puzzle) interleaved() []*Clue {
	var clues []*Clue
	for a, d := 0, 0; a+d < len(p.Across)+len(p.Down); {
		if d == len(p.Down) || a < len(p.Across) && p.Across[a].Number <= p.Down[d].Number {
			clues = append(clues, &p.Across[a])
			a++
		} else {
			clues = append(clues, &p.Down[d])
			d++
		}
	}
	return clues
}
