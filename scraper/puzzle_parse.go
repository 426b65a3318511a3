package scraper

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var errPack = fail.New(Withheld, withheldDetail)

type puzzleProps struct {
	Puzzle *pagePuzzle `json:"puzzle"`
	PackID string      `json:"packId"`
}

type pagePuzzle struct {
	summary
	Profile    profile                    `json:"constructorPage"`
	Notes      node                       `json:"constructorNotes"`
	Grid       []string                   `json:"grid"`
	Clues      []typedClue                `json:"clues"`
	Rendered   []node                     `json:"clueHasts"`
	Styles     map[string]json.RawMessage `json:"cellStyles"`
	Hidden     []int                      `json:"hidden"`
	BarsRight  []int                      `json:"vBars"`
	BarsBelow  []int                      `json:"hBars"`
	Alternates [][]alternateCell          `json:"alternateSolutions"`
	Date       json.RawMessage            `json:"dailyMiniDate"`
}

type typedClue struct {
	Number    int    `json:"num"`
	Direction int    `json:"dir"` // 0 across, 1 down
	Text      string `json:"clue"`
}

type alternateCell struct {
	index    int
	solution string
}

func (c *alternateCell) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[...]any{&c.index, &c.solution})
}

// node is rendered Markdown.
type node struct {
	Type       string `json:"type"`
	Tag        string `json:"tagName"`
	Value      string `json:"value"`
	Children   []node `json:"children"`
	Properties struct {
		Alt string `json:"alt"`
	} `json:"properties"`
}

func (n *node) appendText(text []byte) []byte {
	switch {
	case n.Type == "text":
		text = append(text, n.Value...)
	case n.Tag == "img": // an emoji
		text = append(text, n.Properties.Alt...)
	}
	for i := range n.Children {
		text = n.Children[i].appendText(text)
	}
	return text
}

// ParsePuzzlePage reads the page of the puzzle with that id. Its errors match
// [Withheld] for a pack puzzle, and otherwise [Markup].
func ParsePuzzlePage(page []byte, id string) (*puzzle.Puzzle, error) {
	p, err := parsePage(page, id)
	if errors.Is(err, errPack) {
		return nil, err
	}
	if err != nil {
		return nil, fail.Mark(Markup, err)
	}
	return p, nil
}

func parsePage(page []byte, id string) (*puzzle.Puzzle, error) {
	doc, err := parseHTML(page)
	if err != nil {
		return nil, err
	}
	props, err := pageProps[puzzleProps](doc)
	if err != nil {
		return nil, err
	}
	source := props.Puzzle
	switch {
	case source == nil && props.PackID != "":
		return nil, errPack
	case source == nil || !source.complete():
		return nil, fmt.Errorf("expected props.pageProps.puzzle with id, title, authorName and size, found %s", describeProps(doc))
	case source.ID != id:
		return nil, fmt.Errorf("expected puzzle %s, found %s", id, source.ID)
	case len(source.Grid) == 0 || len(source.Grid) != source.Size.Rows*source.Size.Cols:
		return nil, fmt.Errorf("expected %d×%d cells in puzzle.grid, found %d", source.Size.Cols, source.Size.Rows, len(source.Grid))
	}
	return source.model()
}

func (s *pagePuzzle) model() (*puzzle.Puzzle, error) {
	author := s.author(s.Profile)
	p := &puzzle.Puzzle{
		ID: s.ID, Date: s.date(), Title: *s.Title, Author: author, Notes: string(s.Notes.appendText(nil)),
		Copyright: "Copyright " + author + ", all rights reserved", // as Crosshare's export words it
		Width:     s.Size.Cols, Height: s.Size.Rows, Rows: slices.Collect(slices.Chunk(s.Grid, s.Size.Cols)),
		Hidden: ascending(s.Hidden), Bars: puzzle.Bars{Right: ascending(s.BarsRight), Below: ascending(s.BarsBelow)},
	}
	for style, list := range s.Styles {
		target := &p.Shaded
		if style == "circle" {
			target = &p.Circled
		} else if style != "shade" && !strings.HasPrefix(style, "#") {
			continue
		}
		var cells []int
		if json.Unmarshal(list, &cells) != nil {
			return nil, fmt.Errorf("expected cell indexes in puzzle.cellStyles[%.20q], found %s", style, excerpt(list))
		}
		*target = append(*target, cells...)
	}
	p.Circled, p.Shaded = ascending(p.Circled), ascending(p.Shaded)
	for _, cells := range s.Alternates {
		alternate := map[int]string{}
		for _, cell := range cells {
			alternate[cell.index] = cell.solution
		}
		p.Alternates = append(p.Alternates, alternate)
	}
	across, down, err := s.clueTexts()
	if err != nil {
		return nil, err
	}
	return p, p.SetClues(across, down)
}

// date returns the day on which the puzzle was the daily mini. A puzzle is whole
// without it, so a date that cannot be read counts as none.
func (s *pagePuzzle) date() puzzle.Date {
	var written string
	if err := json.Unmarshal(s.Date, &written); err != nil {
		return puzzle.Date{}
	}
	day, err := time.Parse("1/2/2006", written)
	if err != nil {
		return puzzle.Date{}
	}
	return puzzle.DateOf(day)
}

func (s *pagePuzzle) clueTexts() (across, down map[int]string, err error) {
	if len(s.Rendered) != len(s.Clues) {
		return nil, nil, fmt.Errorf("expected a tree in puzzle.clueHasts for each of %d clues, found %d", len(s.Clues), len(s.Rendered))
	}
	// The trees are in this order; the clues are not.
	slices.SortFunc(s.Clues, func(a, b typedClue) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Direction, b.Direction))
	})
	across, down = map[int]string{}, map[int]string{}
	anyTyped, anyShown := false, false
	for i, clue := range s.Clues {
		shown := string(s.Rendered[i].appendText(nil))
		if literal, ok := strings.CutPrefix(clue.Text, "!#"); ok {
			shown = strings.TrimSpace(literal)
		} else {
			anyTyped, anyShown = anyTyped || clue.Text != "", anyShown || shown != ""
		}
		if clue.Direction == 0 {
			across[clue.Number] = shown
		} else {
			down[clue.Number] = shown
		}
	}
	if anyTyped && !anyShown {
		return nil, nil, errors.New("expected text nodes in puzzle.clueHasts, found none")
	}
	return across, down, nil
}

func ascending(cells []int) []int { return slices.Compact(slices.Sorted(slices.Values(cells))) }
