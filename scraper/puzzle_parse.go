package scraper

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var errPack = fail.New(Withheld, withheldDetail)

type puzzleProps struct {
	Puzzle *pagePuzzle `json:"puzzle"`
	PackID string      `json:"packId"`
}

// pagePuzzle is a puzzle as its page's data has it.
type pagePuzzle struct {
	summary
	Profile    profile                    `json:"constructorPage"`
	Date       json.RawMessage            `json:"dailyMiniDate"`
	Notes      markdownNode               `json:"constructorNotes"`
	Grid       []string                   `json:"grid"`
	Clues      []typedClue                `json:"clues"`
	Rendered   []markdownNode             `json:"clueHasts"`
	Styles     map[string]json.RawMessage `json:"cellStyles"`
	Hidden     []int                      `json:"hidden"`
	BarsRight  []int                      `json:"vBars"`
	BarsBelow  []int                      `json:"hBars"`
	Alternates [][]alternateCell          `json:"alternateSolutions"`
}

// typedClue is a clue in the Markdown that its author typed.
type typedClue struct {
	Number    int    `json:"num"`
	Direction int    `json:"dir"` // 0 across, 1 down
	Text      string `json:"clue"`
}

func (c typedClue) ref() puzzle.ClueRef {
	if c.Direction == 0 {
		return puzzle.ClueRef{Direction: puzzle.Across, Number: c.Number}
	}
	return puzzle.ClueRef{Direction: puzzle.Down, Number: c.Number}
}

// alternateCell is written as [index, solution].
type alternateCell struct {
	index    int
	solution string
}

func (c *alternateCell) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[...]any{&c.index, &c.solution})
}

// ParsePuzzlePage reads the page of the puzzle with that id. The puzzle has a
// Date if the page says that it was a daily mini. The errors match [Withheld]
// for a pack puzzle, and otherwise [Markup]. They quote no cell and no clue.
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
	if source == nil && props.PackID != "" {
		return nil, errPack
	}
	if source == nil {
		return nil, fmt.Errorf("expected props.pageProps.puzzle, found %s", describeProps(doc))
	}
	if key := source.missingKey(); key != "" {
		return nil, fmt.Errorf("expected props.pageProps.puzzle.%s, found none in %s", key, describeProps(doc))
	}
	if source.ID != id {
		return nil, fmt.Errorf("expected puzzle %s, found %s", id, source.ID)
	}
	return source.model()
}

// missingKey names the first key that the puzzle needs and has no usable value for, or returns "".
func (s *pagePuzzle) missingKey() string {
	if key := s.missing(); key != "" {
		return key
	}
	switch {
	case s.Grid == nil:
		return "grid"
	case s.Clues == nil:
		return "clues"
	case s.Rendered == nil:
		return "clueHasts"
	}
	return ""
}

func (s *pagePuzzle) model() (*puzzle.Puzzle, error) {
	width := s.Size.Cols
	height := s.Size.Rows
	if len(s.Grid) != width*height {
		return nil, fmt.Errorf("expected %d×%d cells in puzzle.grid, found %d", width, height, len(s.Grid))
	}
	author := s.author(s.Profile)
	p := &puzzle.Puzzle{
		ID:         s.ID,
		Date:       s.date(),
		Title:      *s.Title,
		Author:     author,
		Copyright:  "Copyright " + author + ", all rights reserved", // as Crosshare's export words it
		Width:      width,
		Height:     height,
		Rows:       slices.Collect(slices.Chunk(s.Grid, width)),
		Hidden:     ascending(s.Hidden),
		Bars:       puzzle.Bars{Right: ascending(s.BarsRight), Below: ascending(s.BarsBelow)},
		Alternates: s.alternates(),
	}
	p.SetNotesSpans(s.Notes.spans())
	if err := s.setStyles(p); err != nil {
		return nil, err
	}
	if err := s.setClues(p); err != nil {
		return nil, err
	}
	return p, nil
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

func (s *pagePuzzle) alternates() []map[int]string {
	var alternates []map[int]string
	for _, cells := range s.Alternates {
		alternate := map[int]string{}
		for _, cell := range cells {
			alternate[cell.index] = cell.solution
		}
		alternates = append(alternates, alternate)
	}
	return alternates
}

// setStyles counts any color as shading, and passes over the styles that it does not know.
func (s *pagePuzzle) setStyles(p *puzzle.Puzzle) error {
	for style, list := range s.Styles {
		isCircle := style == "circle"
		isShade := style == "shade" || strings.HasPrefix(style, "#")
		if !isCircle && !isShade {
			continue
		}
		var cells []int
		if err := json.Unmarshal(list, &cells); err != nil {
			found := pagedata.Describe(gjson.ParseBytes(list))
			return fmt.Errorf("expected cell indexes in puzzle.cellStyles[%.10q], found %s", style, found)
		}
		if isCircle {
			p.Circled = append(p.Circled, cells...)
		} else {
			p.Shaded = append(p.Shaded, cells...)
		}
	}
	p.Circled = ascending(p.Circled)
	p.Shaded = ascending(p.Shaded)
	return nil
}

func (s *pagePuzzle) setClues(p *puzzle.Puzzle) error {
	shown, err := s.shownClues()
	if err != nil {
		return err
	}
	texts := map[puzzle.Direction]map[int]string{puzzle.Across: {}, puzzle.Down: {}}
	for ref, clue := range shown {
		texts[ref.Direction][ref.Number] = clue.Text
	}
	if err := p.SetClues(texts[puzzle.Across], texts[puzzle.Down]); err != nil {
		return err
	}
	for i, clue := range p.Across {
		p.Across[i].Markup = shown[puzzle.ClueRef{Direction: puzzle.Across, Number: clue.Number}].Markup
	}
	for i, clue := range p.Down {
		p.Down[i].Markup = shown[puzzle.ClueRef{Direction: puzzle.Down, Number: clue.Number}].Markup
	}
	return nil
}

// shownClues returns the text and markup of each clue, as the site shows it.
func (s *pagePuzzle) shownClues() (map[puzzle.ClueRef]puzzle.Clue, error) {
	if len(s.Rendered) != len(s.Clues) {
		return nil, fmt.Errorf("expected a tree in puzzle.clueHasts for each of %d clues, found %d",
			len(s.Clues), len(s.Rendered))
	}
	// The trees are in this order; the clues are not.
	slices.SortFunc(s.Clues, func(a, b typedClue) int {
		return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Direction, b.Direction))
	})
	shown := map[puzzle.ClueRef]puzzle.Clue{}
	var anyTyped, anyRendered bool
	for i, typed := range s.Clues {
		var clue puzzle.Clue
		literal, isLiteral := strings.CutPrefix(typed.Text, "!#")
		if isLiteral {
			clue.Text = strings.TrimSpace(literal)
		} else {
			clue.SetSpans(s.Rendered[i].spans())
			anyTyped = anyTyped || typed.Text != ""
			anyRendered = anyRendered || clue.Text != ""
		}
		shown[typed.ref()] = clue
	}
	if anyTyped && !anyRendered {
		return nil, errors.New("expected text nodes in puzzle.clueHasts, found none")
	}
	return shown, nil
}

func ascending(cells []int) []int { return slices.Compact(slices.Sorted(slices.Values(cells))) }
