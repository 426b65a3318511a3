package main

import (
	"strconv"

	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type standingsCmd struct{}

func (standingsCmd) Help() string { return examples("boards standings") }

func (standingsCmd) Run(c *cli, parent *boardsCmd) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	standings, err := a.Results.Standings(c.ctx, parent.Player)
	if err != nil {
		return err
	}
	c.noteStale(standings.Freshness)
	return report(c, standings, func(p printer) {
		if len(standings.Boards) == 0 {
			p.line("Player %s is on no board.", standings.Player)
		}
		for _, board := range standings.Boards {
			drawBoard(p, board, standings.Week)
		}
	})
}

var timeHeadings = map[boards.RankingMode]string{
	boards.AverageTime: "AVERAGE",
	boards.FastestTime: "BEST",
	boards.TotalTime:   "TOTAL",
}

// timeColumns puts the time that ranks a board before the others.
func timeColumns(ranking boards.RankingMode) []boards.RankingMode {
	switch ranking {
	case boards.FastestTime:
		return []boards.RankingMode{boards.FastestTime, boards.AverageTime, boards.TotalTime}
	case boards.TotalTime:
		return []boards.RankingMode{boards.TotalTime, boards.AverageTime, boards.FastestTime}
	default:
		return []boards.RankingMode{boards.AverageTime, boards.FastestTime, boards.TotalTime}
	}
}

func drawBoard(p printer, board boards.Board, week puzzle.Date) {
	p.line("%s, week of %s, ranked by %s", board.Name, week, board.RankingMode.Label())
	columns := timeColumns(board.RankingMode)
	headings := []string{"RANK", "PLAYER", "CLEAN"}
	for _, column := range columns {
		headings = append(headings, timeHeadings[column])
	}
	p.row(headings...)

	for _, row := range board.Weekly {
		name := row.Player.DisplayName
		if row.Player.IsMe {
			name += " (you)"
		}
		cells := []string{strconv.Itoa(row.Rank), name, strconv.Itoa(row.CleanSolves)}
		for _, column := range columns {
			cells = append(cells, column.Figure(row.Score))
		}
		p.row(cells...)
	}
	p.line("")
}
