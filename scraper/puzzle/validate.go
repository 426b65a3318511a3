package puzzle

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Validate checks that the size, the cells and the clues fit each other, and
// that each link is http or https.
func (p *Puzzle) Validate() error {
	if err := p.validateGrid(); err != nil {
		return err
	}
	across, down := p.findAnswers()
	if !slices.EqualFunc(p.Across, across, p.clueFits) || !slices.EqualFunc(p.Down, down, p.clueFits) {
		return errors.New("the clues do not fit the grid")
	}
	if slices.ContainsFunc(p.NotesMarkup, hasBadLink) {
		return errors.New("expected http or https links in the notes, found another kind")
	}
	for _, clue := range slices.Concat(p.Across, p.Down) {
		if slices.ContainsFunc(clue.Markup, hasBadLink) {
			return fmt.Errorf("expected http or https links in clue %d, found another kind", clue.Number)
		}
	}
	return nil
}

func (p *Puzzle) clueFits(clue, answer Clue) bool {
	samePlace := clue.Row == answer.Row && clue.Col == answer.Col && clue.Length == answer.Length
	ownNumbering := len(p.Labels) > 0
	return samePlace && (ownNumbering || clue.Number == answer.Number)
}

func (p *Puzzle) validateGrid() error {
	if p == nil {
		return errors.New("expected a puzzle, found nil")
	}
	if err := p.validateSize(); err != nil {
		return err
	}
	if err := checkShape("the solution", p.Rows, p.Width, p.Height); err != nil {
		return err
	}
	for i, row := range p.Rows {
		if p.NoSolution == "" && slices.Contains(row, "") {
			return fmt.Errorf("expected a solution in each cell of row %d, found an empty one", i+1)
		}
	}
	if err := p.validateProgress(); err != nil {
		return err
	}
	return p.validateCellLists()
}

func (p *Puzzle) validateProgress() error {
	const maxElapsedMs = math.MaxUint32 * 1000 // as much as a .puz timer is read to
	if p.Progress == nil {
		return nil
	}
	if p.Progress.ElapsedMs < 0 || p.Progress.ElapsedMs > maxElapsedMs {
		return fmt.Errorf("expected a solve's time on the timer, found %d ms", p.Progress.ElapsedMs)
	}
	return checkShape("the fill", p.Progress.Fill, p.Width, p.Height)
}

func (p *Puzzle) validateSize() error {
	if min(p.Width, p.Height) < 1 || max(p.Width, p.Height) > MaxSide {
		return fmt.Errorf("expected sides of 1 to %d cells, found %d×%d", MaxSide, p.Width, p.Height)
	}
	return nil
}

func checkShape[T any](name string, rows [][]T, width, height int) error {
	if len(rows) != height {
		return fmt.Errorf("expected %d rows in %s, found %d", height, name, len(rows))
	}
	for i, row := range rows {
		if len(row) != width {
			return fmt.Errorf("expected %d cells in row %d of %s, found %d", width, i+1, name, len(row))
		}
	}
	return nil
}

func (p *Puzzle) validateCellLists() error {
	type list struct {
		name  string
		cells []int
	}
	lists := []list{
		{name: "circled", cells: p.Circled},
		{name: "shaded", cells: p.Shaded},
		{name: "hidden", cells: p.Hidden},
		{name: "barred", cells: p.Bars.Right},
		{name: "barred", cells: p.Bars.Below},
	}
	if p.Progress != nil {
		lists = append(lists,
			list{name: "revealed", cells: p.Progress.Revealed},
			list{name: "checked", cells: p.Progress.Checked},
		)
	}
	size := p.Width * p.Height
	for _, list := range lists {
		if !ascendsWithin(list.cells, size) {
			return fmt.Errorf("expected ascending indexes below %d for the %s cells, found others", size, list.name)
		}
	}
	return nil
}

func ascendsWithin(cells []int, size int) bool {
	if len(cells) == 0 {
		return true
	}
	return slices.IsSorted(cells) && cells[0] >= 0 && cells[len(cells)-1] < size
}
