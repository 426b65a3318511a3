package puzzle

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// styleInput is the style of a square as a file writes it.
type styleInput struct {
	Shape     scalar            `json:"shapebg"`
	Highlight bool              `json:"highlight"`
	Color     scalar            `json:"color"`
	Barred    scalar            `json:"barred"`
	Label     scalar            `json:"label"`
	Marks     map[string]scalar `json:"mark"` // by corner

	// The model has no place for these.
	Image       scalar `json:"image"`
	Background  scalar `json:"imagebg"`
	Divided     scalar `json:"divided"`
	Dotted      scalar `json:"dotted"`
	Dashed      scalar `json:"dashed"`
	Border      scalar `json:"border"`
	LessThan    scalar `json:"lessthan"`
	GreaterThan scalar `json:"greaterthan"`
	Equal       scalar `json:"equal"`
}

// squareStyle is what the model keeps of a style.
type squareStyle struct {
	circled, highlighted bool
	color                string // "" for white or none
	marks                string

	barAbove, barBelow, barLeft, barRight bool
}

func (r *ipuzReader) readNamedStyles() error {
	r.styles = map[string]squareStyle{}
	for name, written := range r.file.Styles {
		style, err := r.parseStyle(written)
		if err != nil {
			return fmt.Errorf("in styles: %w", err)
		}
		r.styles[name] = style
	}
	return nil
}

// readStyle takes a style, the name of one, or nothing.
func (r *ipuzReader) readStyle(written json.RawMessage) (squareStyle, error) {
	if !isString(written) {
		return r.parseStyle(written)
	}
	var name string
	if err := unmarshal(written, &name); err != nil {
		return squareStyle{}, err
	}
	style, isKnown := r.styles[name]
	if !isKnown && name != "" {
		return squareStyle{}, errors.New("expected the name of one of the file's styles, found another")
	}
	return style, nil
}

func (r *ipuzReader) parseStyle(written json.RawMessage) (squareStyle, error) {
	if isNull(written) {
		return squareStyle{}, nil
	}
	var input styleInput
	if err := unmarshal(written, &input); err != nil {
		return squareStyle{}, err
	}
	shape := strings.ToLower(input.Shape.word())
	r.omitIf(shape != "" && shape != "circle", "shapes, which are shown as circles")
	r.omitIf(input.Image != "" || input.Background != "", "images")
	r.omitIf(input.Divided != "", "divided cells")
	r.omitIf(input.Dotted != "" || input.Dashed != "" || input.Border != "", "styles of borders")
	r.omitIf(input.LessThan != "" || input.GreaterThan != "" || input.Equal != "", "signs between cells")

	sides := strings.ToUpper(string(input.Barred))
	if strings.Trim(sides, "TBLR, ") != "" {
		return squareStyle{}, errors.New("expected the letters T, B, L and R in barred, found others")
	}
	return squareStyle{
		circled:     shape != "",
		highlighted: input.Highlight,
		color:       input.color(),
		marks:       input.marks(),
		barAbove:    strings.Contains(sides, "T"),
		barBelow:    strings.Contains(sides, "B"),
		barLeft:     strings.Contains(sides, "L"),
		barRight:    strings.Contains(sides, "R"),
	}, nil
}

func (s styleInput) color() string {
	const longest = len("rrggbbaa")
	color := strings.ToLower(strings.TrimPrefix(s.Color.word(), "#"))
	isWhite := color == "white" || strings.Trim(color, "f") == ""
	if isWhite {
		return ""
	}
	return color[:min(len(color), longest)]
}

// marks returns the small texts in the square, parted by spaces.
func (s styleInput) marks() string {
	marks := strings.Fields(string(s.Label))
	for _, corner := range slices.Sorted(maps.Keys(s.Marks)) {
		marks = append(marks, strings.Fields(string(s.Marks[corner]))...)
	}
	return strings.Join(marks, " ")
}

// applyStyle adds cell i to the puzzle's lists, which sortCellLists puts in order afterwards.
func (r *ipuzReader) applyStyle(i int, style squareStyle) {
	p := r.puzzle
	// A block's color is no shading, and some programs spell out that it is black.
	isBlackOrNone := strings.Trim(style.color, "0") == ""
	r.omitIf(!p.isOpen(i) && !isBlackOrNone, "colored blocks")
	isColored := style.color != "" && p.isOpen(i)
	if isColored {
		r.colors[style.color] = true
	}
	if isColored || style.highlighted {
		p.Shaded = append(p.Shaded, i)
	}
	if style.circled {
		p.Circled = append(p.Circled, i)
	}
	if style.barRight {
		p.Bars.Right = append(p.Bars.Right, i)
	}
	if style.barBelow {
		p.Bars.Below = append(p.Bars.Below, i)
	}
	if style.barLeft && i%p.Width > 0 {
		p.Bars.Right = append(p.Bars.Right, i-1)
	}
	if style.barAbove && i >= p.Width {
		p.Bars.Below = append(p.Bars.Below, i-p.Width)
	}
}

func (p *Puzzle) sortCellLists() {
	for _, cells := range []*[]int{&p.Circled, &p.Shaded, &p.Bars.Right, &p.Bars.Below} {
		slices.Sort(*cells)
		*cells = slices.Compact(*cells)
	}
}
