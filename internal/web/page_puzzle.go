package web

import (
	"cmp"
	"net/http"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type puzzleView struct {
	frame
	app.Sheet
	// Path leads to this puzzle for good, as /puzzles/newest does not.
	Path         string
	ShowSolution bool
	Squares      []square
	Across, Down []clueView
	Notes        []passage
	Print        printLayout
}

func (s *server) puzzlePage(w http.ResponseWriter, r *http.Request) error {
	sheet, err := s.app.Puzzles.Sheet(r.Context(), r.PathValue("when"))
	if err != nil {
		return err
	}
	mini := sheet.Puzzle
	showSolution := isOn(r, "solution")
	return render(w, r, http.StatusOK, "puzzle.html", puzzleView{
		frame:        s.frame(mini.Title),
		Sheet:        sheet,
		Path:         "/puzzles/" + lastingName(mini, r.PathValue("when")),
		ShowSolution: showSolution,
		Squares:      squaresOf(mini),
		Across:       clueViewsOf(mini.Across, showSolution),
		Down:         clueViewsOf(mini.Down, showSolution),
		Notes:        passagesOf(mini.NotesSpans(), showSolution),
		Print:        printLayoutOf(mini),
	})
}

// lastingName keeps an id that was asked for, since the date on its page may have another mini by now.
func lastingName(mini *puzzle.Puzzle, asked string) string {
	if asked == mini.ID {
		return mini.ID
	}
	return cmp.Or(mini.Date.String(), mini.ID)
}

// square is a cell with its column and row.
type square struct {
	puzzle.Cell
	X, Y int
}

func squaresOf(mini *puzzle.Puzzle) []square {
	var squares []square
	for y, row := range mini.Cells() {
		for x, cell := range row {
			if !cell.Hidden {
				squares = append(squares, square{Cell: cell, X: x, Y: y})
			}
		}
	}
	return squares
}

// FontSize shrinks a rebus to fit. It is in hundredths of a square.
func (s square) FontSize() int {
	const largest, room = 55, 120
	return min(largest, room/max(utf8.RuneCountInString(s.Solution), 1))
}

type clueView struct {
	Number   int
	Passages []passage
}

func clueViewsOf(clues []puzzle.Clue, showSpoilers bool) []clueView {
	var views []clueView
	for _, clue := range clues {
		views = append(views, clueView{Number: clue.Number, Passages: passagesOf(clue.Spans(), showSpoilers)})
	}
	return views
}

// passage is neighbouring spans that are all in the open, or all one hidden spoiler.
type passage struct {
	Spans  []puzzle.Span
	Hidden bool
}

func passagesOf(spans []puzzle.Span, showSpoilers bool) []passage {
	var passages []passage
	for _, span := range spans {
		hidden := span.Spoiler && !showSpoilers
		if len(passages) == 0 || passages[len(passages)-1].Hidden != hidden {
			passages = append(passages, passage{Hidden: hidden})
		}
		last := &passages[len(passages)-1]
		last.Spans = append(last.Spans, span)
	}
	return passages
}
