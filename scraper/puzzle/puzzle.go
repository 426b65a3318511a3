// Package puzzle is the crossword model and its file formats: .puz, ipuz and
// JSON. It uses no network.
//
// [Decode] reads any of the three, and [Puzzle.Encode] writes them. What is
// written reads back the same; a puzzle that .puz cannot hold is refused with
// [ErrUnsupported], and [Puzzle.BestFormat] picks a format that can.
package puzzle

import (
	"errors"
	"fmt"
	"slices"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// Block stands in [Puzzle.Rows] for a black or hidden cell.
const Block = "."

// MaxSide is the most cells that a row or a column may have.
const MaxSide = 255

// Errors of reading and writing files, for [errors.Is].
var (
	ErrCorrupt     = fail.New(miniwatch.Corrupt, "not a sound puzzle file")
	ErrUnsupported = fail.New(miniwatch.Unsupported, "the format cannot hold this puzzle")
)

// Puzzle is a crossword with its solution. Cell lists hold row-major indexes
// from 0, ascending. All text is plain, and comes from outside: escape it for
// wherever it goes.
type Puzzle struct {
	ID        string `json:"id,omitempty"`
	Date      Date   `json:"date,omitzero"`
	URL       string `json:"url,omitempty"`
	Title     string `json:"title"`
	Author    string `json:"author"`
	Copyright string `json:"copyright"`
	Notes     string `json:"notes"`

	Width  int `json:"width"`
	Height int `json:"height"`
	// Rows holds each cell's solution, or [Block]. A rebus cell has several letters.
	Rows   [][]string `json:"rows"`
	Across []Clue     `json:"across"`
	Down   []Clue     `json:"down"`

	Circled []int `json:"circled,omitempty"`
	Shaded  []int `json:"shaded,omitempty"`
	Hidden  []int `json:"hidden,omitempty"`
	Bars    Bars  `json:"bars,omitzero"`
	// Alternates are other accepted solutions, as the cells that differ from Rows.
	Alternates []map[int]string `json:"alternates,omitempty"`

	// Lossy marks a copy made from Crosshare's .puz export instead of its page.
	Lossy bool `json:"lossy"`
	// NoSolution says why Rows shows only the grid's shape: "scrambled" (the
	// letters are left empty) or "absent" (they are the file's placeholders).
	NoSolution string `json:"noSolution,omitempty"`
}

// Bars lists the cells that have a bar on that side.
type Bars struct {
	Right []int `json:"right,omitempty"`
	Below []int `json:"below,omitempty"`
}

// IsZero reports whether there are no bars.
func (b Bars) IsZero() bool { return len(b.Right)+len(b.Below) == 0 }

// Clue is a clue with the place of its answer. Row and Col count from 0, and
// Length counts cells.
type Clue struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
	Row    int    `json:"row"`
	Col    int    `json:"col"`
	Length int    `json:"length"`
}

// Cell is all that is needed to draw one square.
type Cell struct {
	Solution string
	Number   int // 0 if no answer starts here

	Block, Hidden, Circled, Shaded, BarRight, BarBelow bool
}

// Cells returns the grid row by row. p must be valid.
func (p *Puzzle) Cells() [][]Cell {
	grid := make([][]Cell, p.Height)
	for row := range grid {
		grid[row] = make([]Cell, p.Width)
		for col, solution := range p.Rows[row] {
			i := row*p.Width + col
			grid[row][col] = Cell{
				Solution: solution, Block: solution == Block,
				Hidden: has(p.Hidden, i), Circled: has(p.Circled, i), Shaded: has(p.Shaded, i),
				BarRight: has(p.Bars.Right, i), BarBelow: has(p.Bars.Below, i),
			}
		}
	}
	for _, clue := range slices.Concat(p.Across, p.Down) {
		grid[clue.Row][clue.Col].Number = clue.Number
	}
	return grid
}

func has(cells []int, i int) bool {
	_, found := slices.BinarySearch(cells, i)
	return found
}

// Validate checks that the size, the cells and the clues fit each other.
func (p *Puzzle) Validate() error {
	if err := p.validateGrid(); err != nil {
		return err
	}
	across, down := p.number()
	samePlace := func(a, b Clue) bool {
		a.Text = b.Text
		return a == b
	}
	if !slices.EqualFunc(across, p.Across, samePlace) || !slices.EqualFunc(down, p.Down, samePlace) {
		return errors.New("the clues do not fit the grid")
	}
	return nil
}

func (p *Puzzle) validateGrid() error {
	if min(p.Width, p.Height) < 1 || max(p.Width, p.Height) > MaxSide {
		return fmt.Errorf("expected sides of 1 to %d cells, found %d×%d", MaxSide, p.Width, p.Height)
	}
	if len(p.Rows) != p.Height {
		return fmt.Errorf("expected %d rows, found %d", p.Height, len(p.Rows))
	}
	for i, row := range p.Rows {
		if len(row) != p.Width {
			return fmt.Errorf("expected %d cells in row %d, found %d", p.Width, i+1, len(row))
		}
		if p.NoSolution == "" && slices.Contains(row, "") {
			return fmt.Errorf("expected a solution in each cell of row %d, found an empty one", i+1)
		}
	}
	for _, cells := range [][]int{p.Circled, p.Shaded, p.Hidden, p.Bars.Right, p.Bars.Below} {
		if len(cells) > 0 && (!slices.IsSorted(cells) || cells[0] < 0 || cells[len(cells)-1] >= p.Width*p.Height) {
			return fmt.Errorf("expected ascending cell indexes below %d, found %v", p.Width*p.Height, cells[:min(len(cells), 20)])
		}
	}
	return nil
}
