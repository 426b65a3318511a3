// Package puzzle is the crossword model and its file formats: .puz, ipuz and
// JSON. It uses no network.
//
// [Decode] reads any of the three, and [Puzzle.Encode] writes them. What is
// written reads back the same; a puzzle that .puz cannot hold is refused with
// [ErrUnsupported], and [Puzzle.BestFormat] picks a format that can.
// [Puzzle.Judge] says how the solve in a saved file ended.
//
// No error of this package quotes a cell or a clue.
package puzzle

import (
	"slices"
	"strconv"
)

// Block stands in [Puzzle.Rows] for a black or hidden cell.
const Block = "."

// MaxSide is the most cells that a row or a column may have.
const MaxSide = 255

// The values of [Puzzle.NoSolution].
const (
	solutionScrambled  = "scrambled"
	solutionAbsent     = "absent"
	solutionIncomplete = "incomplete"
)

// Puzzle is a crossword with its solution. A cell is named by its row-major
// index from 0, and lists of cells are ascending. All text is plain, and comes
// from outside: escape it for wherever it goes.
type Puzzle struct {
	ID        string `json:"id,omitempty"`
	Date      Date   `json:"date,omitzero"`
	URL       string `json:"url,omitempty"`
	Title     string `json:"title"`
	Author    string `json:"author"`
	Copyright string `json:"copyright"`
	Notes     string `json:"notes"`
	// NotesMarkup is Notes with its styles, if it has any. Draw [Puzzle.NotesSpans].
	NotesMarkup []Span `json:"notesMarkup,omitempty"`

	Width  int `json:"width"`
	Height int `json:"height"`
	// Rows holds each cell's solution, or [Block]. A rebus cell has several letters.
	Rows [][]string `json:"rows"`
	// Across and Down have one clue for each answer, in the order of their first cells.
	Across []Clue `json:"across"`
	Down   []Clue `json:"down"`

	Circled []int `json:"circled,omitempty"`
	Shaded  []int `json:"shaded,omitempty"`
	Hidden  []int `json:"hidden,omitempty"`
	Bars    Bars  `json:"bars,omitzero"`
	// Labels is what the corners of the cells show, if that is not the usual numbering.
	Labels map[int]string `json:"labels,omitempty"`
	// Given holds the letters that are printed in the grid from the start.
	Given map[int]string `json:"given,omitempty"`
	// Alternates are other accepted solutions, as the cells that differ from Rows.
	Alternates []map[int]string `json:"alternates,omitempty"`

	// Progress is what a solving app saved in the file, or nil.
	Progress *Progress `json:"progress,omitempty"`

	// Lossy marks a copy made from Crosshare's .puz export instead of its page.
	Lossy bool `json:"lossy"`
	// NoSolution says why Rows shows little more than the grid's shape:
	// "scrambled", "absent" or "incomplete". Its cells are then empty, or hold
	// the file's placeholders.
	NoSolution string `json:"noSolution,omitempty"`
	// Omitted names what an ipuz file had that the model has no place for, such as "images".
	Omitted []string `json:"omitted,omitempty"`
}

// Bars lists the cells that have a bar on that side.
type Bars struct {
	Right []int `json:"right,omitempty"`
	Below []int `json:"below,omitempty"`
}

// IsZero reports whether there are no bars.
func (b Bars) IsZero() bool { return len(b.Right) == 0 && len(b.Below) == 0 }

// Cell is all that is needed to draw one square.
type Cell struct {
	Solution string
	Number   int    // 0 if no numbered answer starts here
	Label    string // what the corner shows, which is usually Number
	Given    string // a letter that is printed from the start
	Fill     string // what the solver has entered

	Block, Hidden, Circled, Shaded, BarRight, BarBelow bool
}

// Cells returns the grid row by row, or nil if the rows do not fit the size.
func (p *Puzzle) Cells() [][]Cell {
	if p.validateGrid() != nil {
		return nil
	}
	numbers := map[int]int{}
	for _, clue := range p.cluesInOrder() {
		numbers[p.index(clue.Row, clue.Col)] = clue.Number
	}
	cells := make([]Cell, p.Width*p.Height)
	for i := range cells {
		cells[i] = p.cell(i, numbers[i])
	}
	return slices.Collect(slices.Chunk(cells, p.Width))
}

func (p *Puzzle) cell(i, number int) Cell {
	cell := Cell{
		Solution: p.solution(i),
		Number:   number,
		Label:    p.Labels[i],
		Given:    p.Given[i],
		Fill:     p.entered(i),
		Block:    p.solution(i) == Block,
		Hidden:   has(p.Hidden, i),
		Circled:  has(p.Circled, i),
		Shaded:   has(p.Shaded, i),
		BarRight: has(p.Bars.Right, i),
		BarBelow: has(p.Bars.Below, i),
	}
	if len(p.Labels) == 0 && number != 0 {
		cell.Label = strconv.Itoa(number)
	}
	return cell
}

func (p *Puzzle) index(row, col int) int { return row*p.Width + col }

func (p *Puzzle) solution(i int) string { return p.Rows[i/p.Width][i%p.Width] }

// toRows splits row-major cells into rows.
func (p *Puzzle) toRows(cells []string) [][]string {
	return slices.Collect(slices.Chunk(cells, p.Width))
}

func has(cells []int, i int) bool {
	_, found := slices.BinarySearch(cells, i)
	return found
}
