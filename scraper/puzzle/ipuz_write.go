package puzzle

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// ipuzOutput is an ipuz file as we write it. A nil cell is hidden.
type ipuzOutput struct {
	Version   string   `json:"version"`
	Kind      []string `json:"kind"`
	ID        string   `json:"uniqueid,omitempty"`
	Date      string   `json:"date,omitempty"`
	URL       string   `json:"url,omitempty"`
	Title     string   `json:"title"`
	Author    string   `json:"author"`
	Copyright string   `json:"copyright"`
	// Intro repeats Notes, since some apps show only the one and some only the other.
	Intro      string `json:"intro,omitempty"`
	Notes      string `json:"notes,omitempty"`
	Block      string `json:"block"`
	Empty      string `json:"empty,omitempty"`
	Dimensions struct {
		Width  int `json:"width"`
		Height int `json:"height"`
	} `json:"dimensions"`
	Puzzle           [][]*squareOutput `json:"puzzle"`
	Solution         [][]*string       `json:"solution"`
	Saved            [][]*string       `json:"saved,omitempty"`
	ShowEnumerations bool              `json:"showenumerations,omitempty"`
	Clues            struct {
		Across []clueOutput `json:"Across"`
		Down   []clueOutput `json:"Down"`
	} `json:"clues"`
	ipuzExtensions
}

// squareOutput is written as its bare label, unless it has more to say.
type squareOutput struct {
	Label label       `json:"cell"`
	Style styleOutput `json:"style,omitzero"`
	Given string      `json:"value,omitempty"`
}

func (s *squareOutput) MarshalJSON() ([]byte, error) {
	if *s == (squareOutput{Label: s.Label}) {
		return json.Marshal(s.Label)
	}
	type object squareOutput
	return json.Marshal((*object)(s))
}

// label is written as a number where it is one, which some apps need.
type label string

func (l label) MarshalJSON() ([]byte, error) {
	number, err := strconv.Atoi(string(l))
	if err == nil && strconv.Itoa(number) == string(l) {
		return json.Marshal(number)
	}
	return json.Marshal(string(l))
}

type styleOutput struct {
	Shape     string `json:"shapebg,omitempty"`
	Highlight bool   `json:"highlight,omitempty"`
	Barred    string `json:"barred,omitempty"`
	Mark      struct {
		TopRight string `json:"TR"`
	} `json:"mark,omitzero"`
}

// clueOutput is written as [number, text], unless it has more to say.
type clueOutput struct {
	Number      int         `json:"number,omitempty"`
	HTML        string      `json:"clue"`
	Label       string      `json:"label,omitempty"`
	Enumeration string      `json:"enumeration,omitempty"`
	Continued   []refOutput `json:"continued,omitempty"`
	// Cells places a clue that has no number, as [column, row] from 1.
	Cells [][2]int `json:"cells,omitempty"`
}

type refOutput struct {
	Direction string `json:"direction"`
	Number    int    `json:"number"`
}

func (c clueOutput) MarshalJSON() ([]byte, error) {
	hasDetails := c.Label != "" || c.Enumeration != "" || len(c.Continued) > 0
	if c.Number != 0 && !hasDetails {
		return json.Marshal([]any{c.Number, c.HTML})
	}
	type object clueOutput
	return json.Marshal(object(c))
}

func encodeIPuz(p *Puzzle) ([]byte, error) {
	notes := toHTML(p.NotesSpans())
	f := ipuzOutput{
		Version:   ipuzVersion,
		Kind:      []string{ipuzCrossword},
		ID:        p.ID,
		URL:       p.URL,
		Title:     escapeHTML(p.Title),
		Author:    escapeHTML(p.Author),
		Copyright: p.Copyright, // the one text field that is not HTML
		Intro:     notes,
		Notes:     notes,
	}
	if !p.Date.IsZero() {
		f.Date = p.Date.Start().Format("01/02/2006")
	}
	f.Alternates = p.Alternates
	f.writeGrid(p)
	if p.Progress != nil {
		f.Solve = ipuzSolve{ElapsedMs: p.Progress.ElapsedMs, Revealed: p.Progress.Revealed, Checked: p.Progress.Checked}
	}
	f.Clues.Across = f.cluesOf(p, Across)
	f.Clues.Down = f.cluesOf(p, Down)
	return jsonLine(f)
}

func (f *ipuzOutput) writeGrid(p *Puzzle) {
	f.Dimensions.Width = p.Width
	f.Dimensions.Height = p.Height
	grid := p.Cells()
	cells := slices.Concat(grid...)
	f.Block = unusedMarker(cells, ipuzBlock)
	empty := unusedMarker(cells, ipuzEmpty)
	if empty != ipuzEmpty {
		f.Empty = empty
	}
	f.Puzzle = mapGrid(grid, func(cell Cell) squareOutput { return f.squareOf(cell, empty) })
	f.Solution = mapGrid(grid, func(cell Cell) string { return f.valueOf(cell, cell.Solution) })
	if p.Progress != nil {
		f.Saved = mapGrid(grid, func(cell Cell) string { return f.valueOf(cell, cell.Fill) })
	}
}

// unusedMarker returns the usual marker, or a longer one if some cell holds just that.
func unusedMarker(cells []Cell, usual string) string {
	used := map[string]bool{}
	for _, cell := range cells {
		label, _, _ := strings.Cut(cell.Label, " ")
		for _, content := range []string{cell.Solution, cell.Fill, cell.Given, label} {
			used[content] = true
		}
	}
	marker := usual
	for used[marker] {
		marker += "_"
	}
	return marker
}

// mapGrid converts each cell, and leaves the hidden ones nil.
func mapGrid[T any](grid [][]Cell, convert func(Cell) T) [][]*T {
	rows := make([][]*T, len(grid))
	for row, cells := range grid {
		rows[row] = make([]*T, len(cells))
		for col, cell := range cells {
			if !cell.Hidden {
				rows[row][col] = new(convert(cell))
			}
		}
	}
	return rows
}

func (f *ipuzOutput) valueOf(cell Cell, letters string) string {
	if cell.Block {
		return f.Block
	}
	return letters
}

func (f *ipuzOutput) squareOf(cell Cell, empty string) squareOutput {
	// A square has one label, so any more become its mark.
	first, more, _ := strings.Cut(cell.Label, " ")
	if first == "" {
		first = empty
	}
	square := squareOutput{Label: label(f.valueOf(cell, first)), Given: cell.Given}
	square.Style.Mark.TopRight = more
	square.Style.Highlight = cell.Shaded
	if cell.Circled {
		square.Style.Shape = "circle"
	}
	if cell.BarRight {
		square.Style.Barred += "R"
	}
	if cell.BarBelow {
		square.Style.Barred += "B"
	}
	return square
}

func (f *ipuzOutput) cluesOf(p *Puzzle, direction Direction) []clueOutput {
	outputs := []clueOutput{}
	for _, clue := range p.clues(direction) {
		if clue.Unclued || isBareContinuation(clue) {
			continue
		}
		output := clueOutput{
			Number:      clue.Number,
			HTML:        toHTML(clue.Spans()),
			Label:       clue.Label,
			Enumeration: clue.Enumeration,
		}
		for _, ref := range clue.Continued {
			output.Continued = append(output.Continued, refOutputOf(ref))
		}
		if clue.Number == 0 {
			output.Cells = p.coordinatesOf(clue, direction)
		}
		if clue.Enumeration != "" {
			f.ShowEnumerations = true
		}
		outputs = append(outputs, output)
	}
	return outputs
}

// isBareContinuation reports whether the clue that continues in this answer says all there is to say.
func isBareContinuation(clue Clue) bool {
	hasOwnText := clue.Text != "" || clue.Label != "" || clue.Enumeration != ""
	return !clue.PartOf.IsZero() && !hasOwnText && len(clue.Continued) == 0
}

func refOutputOf(ref ClueRef) refOutput {
	if ref.Direction == Across {
		return refOutput{Direction: "Across", Number: ref.Number}
	}
	return refOutput{Direction: "Down", Number: ref.Number}
}

func (p *Puzzle) coordinatesOf(clue Clue, direction Direction) [][2]int {
	coordinates := make([][2]int, clue.Length)
	for n := range coordinates {
		i := p.index(clue.Row, clue.Col) + n*p.step(direction)
		coordinates[n] = [2]int{i%p.Width + 1, i/p.Width + 1}
	}
	return coordinates
}
