package web

import (
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// A stylesheet cannot shrink text until it fits, so we estimate which type size
// puts a puzzle on one sheet. Lengths are in millimetres.
const (
	// The sheet is what both A4 and Letter have within the stylesheet's margins.
	sheetWidth  = 186.0
	sheetHeight = 255.0
	// fixedHeight is for the byline, the headings, the source and the gaps between them.
	fixedHeight = 32.0
	point       = 25.4 / 72
	// charWidth is in ems, for a wide typeface and lines that end ragged.
	charWidth = 0.58
	// clueIndent is in ems, for the number and the gap between columns.
	clueIndent = 5.0

	// A square is best at the first size, and can be written in at the second.
	bestSquare     = 19.0
	smallestSquare = 11.0
	// A large grid gives way before its text does.
	largestGrid = 115.0
	enoughGrid  = 100.0
)

// typeSize matches a class of the stylesheet.
type typeSize struct {
	class   string
	points  float64
	leading float64 // a line's height in ems
	columns float64
}

var typeSizes = []typeSize{
	{class: "roomy", points: 11, leading: 1.35, columns: 2},
	{class: "snug", points: 9.5, leading: 1.25, columns: 2},
	{class: "dense", points: 8, leading: 1.2, columns: 3},
	{class: "tight", points: 6.5, leading: 1.15, columns: 3},
}

type printLayout struct {
	Class      string
	GridHeight int
}

// printLayoutOf picks the largest type that leaves room for the grid.
func printLayoutOf(mini *puzzle.Puzzle) printLayout {
	rows := float64(mini.Height)
	best := min(rows*bestSquare, largestGrid, sheetWidth*rows/float64(mini.Width))
	least := min(rows*smallestSquare, enoughGrid, best)
	for _, size := range typeSizes {
		room := sheetHeight - fixedHeight - size.textHeight(mini)
		if room >= least {
			return printLayout{Class: size.class, GridHeight: int(min(room, best))}
		}
	}
	// The clues of a full-size puzzle run on around the grid.
	const roomAt9Points = 4500 // characters
	if textLength(mini) <= roomAt9Points {
		return printLayout{Class: "packed legible", GridHeight: int(least)}
	}
	return printLayout{Class: "packed", GridHeight: int(least)}
}

func textLength(mini *puzzle.Puzzle) int {
	const number, noteLine = 4, 100 // the characters that a clue's number takes, and a line of a note
	length := len(mini.Notes) + noteLine*strings.Count(mini.Notes, "\n")
	for _, clue := range slices.Concat(mini.Across, mini.Down) {
		length += number + len(clue.Text)
	}
	return length
}

func (t typeSize) textHeight(mini *puzzle.Puzzle) float64 {
	const titleScale = 1.6
	em := t.points * point
	fullWidth := sheetWidth / em
	title := countLines(mini.Title, fullWidth/titleScale/1.15) * titleScale // bold is wider
	notes := countLines(mini.Notes, fullWidth)

	across := t.clueLines(mini.Across, fullWidth)
	down := t.clueLines(mini.Down, fullWidth)
	clues := max(across, down) // side by side
	if t.columns > 2 {
		const unevenness = 3 // a clue is never split between columns
		clues = (across+down)/t.columns + unevenness
	}
	return (title + notes + clues) * t.leading * em
}

func (t typeSize) clueLines(clues []puzzle.Clue, fullWidth float64) float64 {
	const gap = 0.2
	lines := 0.0
	for _, clue := range clues {
		lines += max(countLines(clue.Text, fullWidth/t.columns-clueIndent), 1) + gap
	}
	return lines
}

// countLines estimates how many lines text takes at a width in ems.
func countLines(text string, width float64) float64 {
	lines := 0.0
	for paragraph := range strings.Lines(text) {
		lines += max(math.Ceil(float64(uniseg.StringWidth(paragraph))*charWidth/width), 1)
	}
	return lines
}
