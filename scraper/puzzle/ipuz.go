package puzzle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"strconv"
	"strings"
	"time"
)

const (
	ipuzVersion   = "http://ipuz.org/v2"
	ipuzCrossword = "http://ipuz.org/crossword"
	ipuzDate      = "01/02/2006"
)

type ipuzFile struct {
	Version    string   `json:"version"`
	Kind       []string `json:"kind"`
	ID         string   `json:"uniqueid,omitempty"`
	Date       string   `json:"date,omitempty"`
	URL        string   `json:"url,omitempty"`
	Title      string   `json:"title"`
	Author     string   `json:"author"`
	Copyright  string   `json:"copyright"`
	Notes      string   `json:"notes,omitempty"`
	Block      string   `json:"block,omitempty"`
	Dimensions struct {
		Width  int `json:"width"`
		Height int `json:"height"`
	} `json:"dimensions"`
	// A nil cell is hidden.
	Puzzle   [][]*ipuzCell `json:"puzzle"`
	Solution [][]*ipuzCell `json:"solution"`
	Clues    struct {
		Across []ipuzClue `json:"Across"`
		Down   []ipuzClue `json:"Down"`
	} `json:"clues"`
	Alternates []map[int]string `json:"com.github.miniwatch.miniwatch:alternates,omitempty"`
}

// ipuzCell is written as a bare number or string, or as an object if it has a style.
type ipuzCell struct {
	Label ipuzLabel `json:"cell"`
	Value ipuzLabel `json:"value,omitempty"`
	Style ipuzStyle `json:"style"`
}

type ipuzStyle struct {
	Shape     string `json:"shapebg,omitempty"`
	Highlight bool   `json:"highlight,omitempty"`
	Barred    string `json:"barred,omitempty"`
}

// ipuzLabel is a JSON number or string, as written.
type ipuzLabel = json.RawMessage

func stringLabel(s string) ipuzLabel {
	label, _ := json.Marshal(s)
	return label
}

func labelText(label ipuzLabel) string {
	s := string(label)
	_ = json.Unmarshal(label, &s) // a number stays as it is written
	return s
}

func (c *ipuzCell) MarshalJSON() ([]byte, error) {
	if c.Style == (ipuzStyle{}) {
		return c.Label, nil
	}
	type object ipuzCell
	return json.Marshal((*object)(c))
}

func (c *ipuzCell) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return errors.New("cells with several values are not supported")
	}
	if data[0] != '{' {
		c.Label = bytes.Clone(data)
		return nil
	}
	type object ipuzCell
	return json.Unmarshal(data, (*object)(c))
}

// ipuzClue is written as [number, text], and read also as an object.
type ipuzClue [2]ipuzLabel

func (c *ipuzClue) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*[2]ipuzLabel)(c))
	}
	var object struct{ Number, Clue ipuzLabel }
	err := json.Unmarshal(data, &object)
	*c = ipuzClue{object.Number, object.Clue}
	return err
}

// toHTML escapes text for ipuz, whose text fields are HTML.
var toHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

func encodeIPuz(p *Puzzle) ([]byte, error) {
	f := ipuzFile{
		Version: ipuzVersion, Kind: []string{ipuzCrossword + "#1"}, ID: p.ID, URL: p.URL, Block: "#",
		Title: toHTML(p.Title), Author: toHTML(p.Author), Copyright: toHTML(p.Copyright), Notes: toHTML(p.Notes),
		Alternates: p.Alternates,
	}
	if !p.Date.IsZero() {
		f.Date = p.Date.Start().Format(ipuzDate)
	}
	f.Dimensions.Width, f.Dimensions.Height = p.Width, p.Height
	for _, row := range p.Cells() {
		squares, solutions := make([]*ipuzCell, p.Width), make([]*ipuzCell, p.Width)
		for col, cell := range row {
			switch {
			case cell.Hidden:
			case cell.Block:
				squares[col] = &ipuzCell{Label: stringLabel(f.Block), Style: styleOf(cell)}
				solutions[col] = &ipuzCell{Label: stringLabel(f.Block)}
			default:
				squares[col] = &ipuzCell{Label: ipuzLabel(strconv.Itoa(cell.Number)), Style: styleOf(cell)}
				solutions[col] = &ipuzCell{Label: stringLabel(cell.Solution)}
			}
		}
		f.Puzzle, f.Solution = append(f.Puzzle, squares), append(f.Solution, solutions)
	}
	f.Clues.Across, f.Clues.Down = ipuzClues(p.Across), ipuzClues(p.Down)
	data, err := json.Marshal(f)
	return append(data, '\n'), err
}

func styleOf(cell Cell) ipuzStyle {
	style := ipuzStyle{Highlight: cell.Shaded}
	if cell.Circled {
		style.Shape = "circle"
	}
	if cell.BarRight {
		style.Barred += "R"
	}
	if cell.BarBelow {
		style.Barred += "B"
	}
	return style
}

func ipuzClues(clues []Clue) []ipuzClue {
	pairs := make([]ipuzClue, len(clues))
	for i, clue := range clues {
		pairs[i] = ipuzClue{ipuzLabel(strconv.Itoa(clue.Number)), stringLabel(toHTML(clue.Text))}
	}
	return pairs
}

func decodeIPuz(doc []byte) (*Puzzle, error) {
	var f ipuzFile
	if err := json.Unmarshal(doc, &f); err != nil {
		return nil, fmt.Errorf("ipuz: %w", err)
	}
	if len(f.Kind) == 0 || !strings.HasPrefix(f.Kind[0], ipuzCrossword) {
		return nil, fmt.Errorf("expected an ipuz crossword, found the kind %.60q", f.Kind)
	}
	p := &Puzzle{
		ID: f.ID, URL: f.URL, Width: f.Dimensions.Width, Height: f.Dimensions.Height, Alternates: f.Alternates,
		Title: html.UnescapeString(f.Title), Author: html.UnescapeString(f.Author),
		Copyright: html.UnescapeString(f.Copyright), Notes: html.UnescapeString(f.Notes),
	}
	if day, err := time.Parse(ipuzDate, f.Date); err == nil {
		p.Date = DateOf(day)
	}
	for row, squares := range f.Puzzle {
		if row >= len(f.Solution) || len(f.Solution[row]) != len(squares) {
			return nil, fmt.Errorf("row %d has no solution of its length", row+1)
		}
		cells := make([]string, len(squares))
		for col, square := range squares {
			cells[col] = p.readSquare(row*p.Width+col, square, f.Solution[row][col], cmp.Or(f.Block, "#"))
		}
		p.Rows = append(p.Rows, cells)
	}
	return p, p.SetClues(clueTexts(f.Clues.Across), clueTexts(f.Clues.Down))
}

// readSquare notes the style of cell i and returns its solution.
func (p *Puzzle) readSquare(i int, square, solution *ipuzCell, block string) string {
	if square == nil {
		p.Hidden = append(p.Hidden, i)
		return Block
	}
	note := func(cells *[]int, applies bool) {
		if applies {
			*cells = append(*cells, i)
		}
	}
	note(&p.Circled, square.Style.Shape == "circle")
	note(&p.Shaded, square.Style.Highlight)
	note(&p.Bars.Right, strings.Contains(square.Style.Barred, "R"))
	note(&p.Bars.Below, strings.Contains(square.Style.Barred, "B"))
	switch {
	case labelText(square.Label) == block:
		return Block
	case solution == nil:
		return ""
	}
	return cmp.Or(labelText(solution.Value), labelText(solution.Label))
}

func clueTexts(clues []ipuzClue) map[int]string {
	texts := map[int]string{}
	for _, clue := range clues {
		number, _ := strconv.Atoi(labelText(clue[0])) // SetClues refuses 0
		texts[number] = html.UnescapeString(labelText(clue[1]))
	}
	return texts
}
