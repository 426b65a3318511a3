package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type showCmd struct {
	When     words `arg:"" optional:"" help:"today, yesterday, a date, an id, a link or a puzzle file. The default is the newest mini."`
	Solution bool  `help:"Fill in the grid."`
	offlineFlag
}

func (showCmd) Help() string { return examples("show", "show yesterday --solution", "show mini.puz") }

func (cmd showCmd) Run(c *cli) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	when := cmd.When.String()
	if a.Puzzles.IsFile(when) {
		p, err := puzzle.ReadFile(when)
		if err != nil {
			return err
		}
		return cmd.draw(c, p)
	}
	if c.JSON {
		doc, freshness, err := a.Puzzles.PuzzleJSON(c.ctx, when, cmd.mode())
		if err != nil {
			return err
		}
		c.noteStale(freshness)
		return report(c, json.RawMessage(doc), nil)
	}
	p, freshness, err := a.Puzzles.Puzzle(c.ctx, when, cmd.mode())
	if err != nil {
		return err
	}
	c.noteStale(freshness)
	return cmd.draw(c, p)
}

func (cmd showCmd) draw(c *cli, p *puzzle.Puzzle) error {
	if cmd.Solution && p.NoSolution != "" && !c.JSON {
		return fmt.Errorf("this file's solution is %s, so it cannot be shown; leave out --solution", p.NoSolution)
	}
	return report(c, p, func(out printer) {
		out.line("%s", strings.TrimSpace(p.Date.String()+" "+text.Clip(p.Title, 200)))
		out.line("%s", p.Author)
		if p.Lossy {
			out.line("(lossy: from Crosshare's export, which can lose shading and circles)")
		}
		if p.Notes != "" {
			out.line("%s", p.Notes)
		}
		out.line("")
		drawGrid(out, p.Cells(), cmd.Solution)
		for i, clues := range [][]puzzle.Clue{p.Across, p.Down} {
			out.line("")
			out.line("%s", []string{"Across", "Down"}[i])
			for _, clue := range clues {
				out.line("%3d  %s", clue.Number, clue.Text)
			}
		}
		out.line("")
		out.line("%s", strings.TrimSpace(p.Copyright+" "+p.URL))
	})
}

// drawGrid shows a circle as ( ), shading as ░ and a bar as a heavy line.
func drawGrid(out printer, grid [][]puzzle.Cell, solved bool) {
	letters := func(cell puzzle.Cell) string {
		if solved {
			return text.Line(text.Clip(cell.Solution, 12))
		}
		return " "
	}
	width := 5
	for _, cell := range slices.Concat(grid...) {
		width = max(width, uniseg.StringWidth(letters(cell))+2)
	}
	rule := func(above []puzzle.Cell) {
		line := "+"
		for col := range grid[0] {
			stroke := "-"
			if above != nil && above[col].BarBelow {
				stroke = "━"
			}
			line += strings.Repeat(stroke, width) + "+"
		}
		out.line("%s", line)
	}
	rule(nil)
	for _, row := range grid {
		top, bottom := "|", "|"
		for _, cell := range row {
			number, content, fill, edge := "", letters(cell), " ", "|"
			switch {
			case cell.Hidden:
				content, fill = "", "·"
			case cell.Block:
				content, fill = "", "█"
			case cell.Shaded:
				fill = "░"
			}
			if cell.Number != 0 {
				number = strconv.Itoa(cell.Number)
			}
			if cell.Circled && !cell.Block {
				content = "(" + content + ")"
			}
			if cell.BarRight {
				edge = "┃"
			}
			spare := width - uniseg.StringWidth(content)
			top += number + strings.Repeat(fill, width-len(number)) + edge
			bottom += strings.Repeat(fill, spare/2) + content + strings.Repeat(fill, spare-spare/2) + edge
		}
		out.line("%s", top)
		out.line("%s", bottom)
		rule(row)
	}
}
