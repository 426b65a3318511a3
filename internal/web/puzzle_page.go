package web

import (
	"cmp"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type puzzleView struct {
	frame
	Puzzle    *puzzle.Puzzle
	Freshness miniwatch.Freshness
	When      string // names it for good, unlike "newest"
	Squares   []square
	Solution  bool
	// Density picks a type size that prints on one sheet.
	Density string
}

// square is a cell placed on a grid whose unit is one cell.
type square struct {
	puzzle.Cell
	X, Y     int
	FontSize float64
}

func (s *server) puzzlePage(w http.ResponseWriter, r *http.Request) error {
	p, freshness, err := s.app.Puzzles.Puzzle(r.Context(), r.PathValue("when"), archive.Default)
	if err != nil {
		return err
	}
	view := puzzleView{frame: s.frame(p.Title), Puzzle: p, Freshness: freshness, When: cmp.Or(p.Date.String(), p.ID), Solution: isSet(r, "solution"), Density: density(p)}
	for y, row := range p.Cells() {
		for x, cell := range row {
			if !cell.Hidden {
				view.Squares = append(view.Squares, square{cell, x, y, min(55, 130/float64(max(utf8.RuneCountInString(cell.Solution), 1)))})
			}
		}
	}
	return render(w, r, http.StatusOK, "puzzle.html", view)
}

func density(p *puzzle.Puzzle) string {
	const perLine = 40
	lines := (len(p.Title)*4 + len(p.Notes)*2) / perLine
	for _, clue := range slices.Concat(p.Across, p.Down) {
		lines += len(clue.Text)/perLine + 1
	}
	switch {
	case lines > 130:
		return "packed"
	case lines > 36:
		return "dense"
	}
	return "roomy"
}
