package main

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	minCellWidth = 5
	// maxCellText is how much of a rebus or a label is drawn.
	maxCellText = 12
)

// drawGrid gives each cell two lines, for its label and its letters. It shows a
// circle as ( ), shading as ░ and a bar as a heavy line.
func (s sheet) drawGrid(grid [][]puzzle.Cell) {
	width := s.cellWidth(grid)
	s.drawRule(make([]puzzle.Cell, len(grid[0])), width)
	for _, row := range grid {
		s.drawRow(row, width)
		s.drawRule(row, width)
	}
}

func (s sheet) cellWidth(grid [][]puzzle.Cell) int {
	const circleWidth = len("()")
	width := minCellWidth
	for _, row := range grid {
		for _, cell := range row {
			width = max(width, uniseg.StringWidth(s.letters(cell))+circleWidth)
			width = max(width, uniseg.StringWidth(cellText(cell.Label)))
		}
	}
	return width
}

func (s sheet) letters(cell puzzle.Cell) string {
	switch {
	case cell.Block:
		return ""
	case s.solved:
		return cellText(cell.Solution)
	case cell.Fill != "":
		return cellText(cell.Fill)
	case cell.Given != "":
		return cellText(cell.Given)
	}
	return " "
}

func cellText(s string) string { return text.Line(text.Clip(s, maxCellText)) }

// drawRule draws the line below a row.
func (s sheet) drawRule(row []puzzle.Cell, width int) {
	strokes := make([]string, len(row))
	for col, cell := range row {
		stroke := "-"
		if cell.BarBelow {
			stroke = "━"
		}
		strokes[col] = strings.Repeat(stroke, width)
	}
	s.out.line("+%s+", strings.Join(strokes, "+"))
}

func (s sheet) drawRow(row []puzzle.Cell, width int) {
	var top, bottom strings.Builder
	for _, cell := range row {
		background := backgroundOf(cell)
		edge := "|"
		if cell.BarRight {
			edge = "┃"
		}
		label := cellText(cell.Label)
		top.WriteString(label + strings.Repeat(background, width-uniseg.StringWidth(label)) + edge)

		letters := s.letters(cell)
		spare := width - uniseg.StringWidth(letters)
		if cell.Circled && !cell.Block {
			letters = "(" + letters + ")"
			spare -= len("()")
		}
		left := strings.Repeat(background, spare/2)
		right := strings.Repeat(background, spare-spare/2)
		bottom.WriteString(left + letters + right + edge)
	}
	s.out.line("|%s", top.String())
	s.out.line("|%s", bottom.String())
}

func backgroundOf(cell puzzle.Cell) string {
	switch {
	case cell.Hidden:
		return "·"
	case cell.Block:
		return "█"
	case cell.Shaded:
		return "░"
	}
	return " "
}
