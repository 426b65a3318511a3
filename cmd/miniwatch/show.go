package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type showCmd struct {
	When     words `arg:"" optional:"" help:"A day, an id, a link or a puzzle file. The default is the newest mini."`
	Solution bool  `help:"Fill in the grid, and show spoilers."`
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
		p, err := a.Puzzles.ReadFile(c.ctx, when)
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
		sheet{out: out, solved: cmd.Solution, styled: isTerminal(os.Stdout)}.draw(p)
	})
}
