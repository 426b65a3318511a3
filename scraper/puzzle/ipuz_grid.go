package puzzle

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// cellInput is the long form of a cell, in any of a file's grids.
type cellInput struct {
	// Label is the number in the corner, or the marker of a block or an empty square.
	Label json.RawMessage `json:"cell"`
	Style json.RawMessage `json:"style"`
	Value json.RawMessage `json:"value"`
	// A cell may read one way across and another way down.
	Across scalar `json:"Across"`
	Down   scalar `json:"Down"`
}

// square is what the puzzle grid says of a cell.
type square struct {
	isBlock, isNull bool
	label           string
	given           string
	style           squareStyle
}

// value is what the solution or the saved grid says of a cell.
type value struct {
	isBlock bool
	// choices is empty for a blank cell, and has several entries if any of them will do.
	choices []string
	style   squareStyle
}

func (r *ipuzReader) readGrid() error {
	if r.file.Puzzle == nil {
		return missingKey("puzzle")
	}
	squares, err := readCells(r.puzzle, "puzzle", r.file.Puzzle, r.readSquare)
	if err != nil {
		return err
	}
	solutions, err := readCells(r.puzzle, "solution", r.file.Solution, r.readValue)
	if err != nil {
		return err
	}
	p := r.puzzle
	p.Alternates = r.file.Alternates
	p.Rows = p.toRows(make([]string, len(squares)))
	for i := range squares {
		if err := r.setCell(i, squares[i], solutions[i]); err != nil {
			return err
		}
		r.applyStyle(i, squares[i].style)
		r.applyStyle(i, solutions[i].style)
	}
	p.sortCellLists()
	p.NoSolution = p.missingSolution()
	r.omitIf(len(r.colors) > 1, "colors, which are shown as shading")
	return r.setLabels(squares)
}

// readCells returns a grid's cells in row-major order. A grid that is absent has blank cells.
func readCells[T any](p *Puzzle, key string, grid [][]json.RawMessage, read func([]byte) (T, error)) ([]T, error) {
	cells := make([]T, p.Width*p.Height)
	if len(grid) == 0 {
		return cells, nil
	}
	if err := checkShape(fmt.Sprintf("%q", key), grid, p.Width, p.Height); err != nil {
		return nil, err
	}
	for i, written := range slices.Concat(grid...) {
		cell, err := read(written)
		if err != nil {
			return nil, fmt.Errorf("at %s of %q: %w", p.place(i), key, err)
		}
		cells[i] = cell
	}
	return cells, nil
}

func (r *ipuzReader) readSquare(written []byte) (square, error) {
	input := cellInput{Label: written}
	if isObject(written) {
		input.Label = nil
		if err := unmarshal(written, &input); err != nil {
			return square{}, err
		}
	}
	style, err := r.readStyle(input.Style)
	if err != nil {
		return square{}, err
	}
	given, err := r.readChoices(input.Value)
	if err != nil {
		return square{}, err
	}
	label, err := readScalar(input.Label)
	if err != nil {
		return square{}, err
	}
	read := square{
		isBlock: r.isBlockMarker(label),
		isNull:  len(input.Label) > 0 && isNull(input.Label),
		given:   strings.Join(given.choices, "/"),
		style:   style,
	}
	isEmpty := label == ipuzEmpty || label == string(r.file.Empty)
	if !read.isBlock && !isEmpty {
		read.label = label
	}
	return read, nil
}

func (r *ipuzReader) readValue(written []byte) (value, error) {
	if !isObject(written) {
		return r.readChoices(written)
	}
	var input cellInput
	if err := unmarshal(written, &input); err != nil {
		return value{}, err
	}
	letters := input.Value
	if letters == nil && isString(input.Label) {
		letters = input.Label // where some programs put the letter
	}
	read, err := r.readChoices(letters)
	if err != nil {
		return value{}, err
	}
	if len(read.choices) == 0 {
		read.choices = input.directedChoices()
	}
	read.style, err = r.readStyle(input.Style)
	return read, err
}

// directedChoices writes a cell that reads two ways as solving apps do: "PB/AU".
func (c cellInput) directedChoices() []string {
	ways := slices.Compact([]string{c.Across.word(), c.Down.word()})
	joined := strings.Trim(strings.Join(ways, "/"), "/")
	if joined == "" {
		return nil
	}
	return []string{joined}
}

// readChoices takes letters, a marker, null, or a list of these.
func (r *ipuzReader) readChoices(written []byte) (value, error) {
	list := []json.RawMessage{written}
	if isArray(written) {
		list = nil
		if err := unmarshal(written, &list); err != nil {
			return value{}, err
		}
	}
	var read value
	for _, item := range list {
		letters, err := readScalar(item)
		if err != nil {
			return value{}, err
		}
		if r.isBlockMarker(letters) {
			read.isBlock = true
		} else if !r.isBlank(letters, item) {
			read.choices = append(read.choices, letters)
		}
	}
	return read, nil
}

func readScalar(written []byte) (string, error) {
	if isNull(written) {
		return "", nil
	}
	var read scalar
	err := unmarshal(written, &read)
	return read.word(), err
}

// isBlank reports whether a value stands for no letter. Unless the file names
// another marker, the number 0 does, while the string "0" is a digit.
func (r *ipuzReader) isBlank(letters string, written []byte) bool {
	if r.file.Empty == "" {
		return letters == "" || letters == ipuzEmpty && isNumber(written)
	}
	return letters == "" || letters == string(r.file.Empty)
}

func (r *ipuzReader) isBlockMarker(s string) bool {
	if r.file.Block == "" {
		return s == ipuzBlock
	}
	return s == string(r.file.Block)
}

// setCell sets the solution of cell i, and what else the model knows of its letters.
func (r *ipuzReader) setCell(i int, square square, solution value) error {
	p := r.puzzle
	choices := solution.choices
	if len(choices) == 0 && square.given != "" {
		choices = []string{square.given}
	}
	cell := &p.Rows[i/p.Width][i%p.Width]
	if len(choices) == 0 {
		if square.isNull {
			p.Hidden = append(p.Hidden, i)
		}
		if square.isNull || square.isBlock || solution.isBlock {
			*cell = Block
		}
		return nil
	}
	if square.isBlock {
		return variety("letters in a block, as at %s", p.place(i))
	}
	if choices[0] == Block {
		return variety("a full stop as a letter, as at %s", p.place(i))
	}
	*cell = choices[0]
	for _, other := range choices[1:] {
		p.Alternates = append(p.Alternates, map[int]string{i: other})
	}
	if square.given != "" {
		if p.Given == nil {
			p.Given = map[int]string{}
		}
		p.Given[i] = square.given
	}
	return nil
}

// missingSolution returns the value of NoSolution that the rows call for.
func (p *Puzzle) missingSolution() string {
	cells := p.cellsToSolve()
	blank := 0
	for _, i := range cells {
		if p.solution(i) == "" {
			blank++
		}
	}
	switch blank {
	case 0:
		return ""
	case len(cells):
		return solutionAbsent
	}
	return solutionIncomplete
}

func (r *ipuzReader) readSaved() error {
	p := r.puzzle
	saved, err := readCells(p, "saved", r.file.Saved, r.readValue)
	if err != nil {
		return err
	}
	fill := make([]string, len(saved))
	for i, entry := range saved {
		if p.isOpen(i) {
			fill[i] = strings.Join(entry.choices, "/")
		}
	}
	solve := r.file.Solve
	p.setProgress(Progress{
		Fill:      p.toRows(fill),
		ElapsedMs: solve.ElapsedMs,
		Revealed:  solve.Revealed,
		Checked:   solve.Checked,
	})
	return nil
}
