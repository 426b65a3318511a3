package puzzle

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Progress is the state of a solve, as an app saved it.
type Progress struct {
	// Fill has the shape of [Puzzle.Rows], with "" for an empty cell or a block.
	Fill [][]string `json:"fill"`
	// ElapsedMs is the app's timer, or 0 if the file has none. .puz keeps whole seconds.
	ElapsedMs int64 `json:"elapsedMs,omitempty"`
	// Revealed lists the cells that the app filled in.
	Revealed []int `json:"revealed,omitempty"`
	// Checked lists the cells that a check found wrong. A file keeps no trace
	// of a check that found nothing.
	Checked []int `json:"checked,omitempty"`
}

// Elapsed returns the timer, or 0 if there is none.
func (s *Progress) Elapsed() time.Duration {
	if s == nil {
		return 0
	}
	return time.Duration(s.ElapsedMs) * time.Millisecond
}

// Outcome is how far a solve got, and with what help.
type Outcome string

// The outcomes. [Puzzle.Judge] returns the first that applies.
const (
	// Untouched has no letter entered and no cell flagged. The timer may have run.
	Untouched Outcome = "untouched"
	// Unsolved is partly filled, or wrong.
	Unsolved Outcome = "unsolved"
	// Unverified is full, in a file with no solution to hold it against.
	Unverified Outcome = "unverified"
	// Revealed is right, with each cell revealed.
	Revealed Outcome = "revealed"
	// Hinted is right, with some cell revealed.
	Hinted Outcome = "hinted"
	// Checked is right, after a check.
	Checked Outcome = "checked"
	// Clean is right, with no help.
	Clean Outcome = "clean"
)

// Judge says how the solve in p.Progress stands, by the rules of the Crosscue
// app. A fill that does not have the grid's shape is [Unsolved].
func (p *Puzzle) Judge() Outcome {
	if p == nil || p.Progress == nil {
		return Untouched
	}
	if p.validateGrid() != nil {
		return Unsolved
	}
	progress := p.Progress
	switch {
	case p.isUntouched():
		return Untouched
	case slices.ContainsFunc(p.cellsToSolve(), p.isEmpty):
		return Unsolved
	case p.NoSolution != "":
		return Unverified
	case !p.isRight():
		return Unsolved
	case p.isWhollyRevealed():
		return Revealed
	case len(progress.Revealed) > 0:
		return Hinted
	case len(progress.Checked) > 0:
		return Checked
	}
	return Clean
}

// setProgress leaves p.Progress nil unless an app saved something.
func (p *Puzzle) setProgress(progress Progress) {
	p.Progress = &progress
	if p.isUntouched() && progress.ElapsedMs == 0 {
		p.Progress = nil
	}
}

// cellsToSolve leaves out blocks, and the cells whose solution is given.
func (p *Puzzle) cellsToSolve() []int {
	var cells []int
	for i := range p.Width * p.Height {
		isGiven := p.Given[i] != "" && accepts(p.solution(i), p.Given[i])
		if p.isOpen(i) && !isGiven {
			cells = append(cells, i)
		}
	}
	return cells
}

// entered returns what the solver put in cell i.
func (p *Puzzle) entered(i int) string {
	if p.Progress == nil {
		return ""
	}
	return p.Progress.Fill[i/p.Width][i%p.Width]
}

func (p *Puzzle) isEmpty(i int) bool { return p.entered(i) == "" }

func (p *Puzzle) isUntouched() bool {
	for _, i := range p.cellsToSolve() {
		if !p.isEmpty(i) {
			return false
		}
	}
	return len(p.Progress.Revealed) == 0 && len(p.Progress.Checked) == 0
}

func (p *Puzzle) isWhollyRevealed() bool {
	for _, i := range p.cellsToSolve() {
		if !has(p.Progress.Revealed, i) {
			return false
		}
	}
	return true
}

// isRight reports whether each cell agrees with the solution, or with an
// alternate that was entered whole.
func (p *Puzzle) isRight() bool {
	inAlternate := map[int]bool{}
	for _, alternate := range p.Alternates {
		if p.isEntered(alternate) {
			for i := range alternate {
				inAlternate[i] = true
			}
		}
	}
	for _, i := range p.cellsToSolve() {
		if !inAlternate[i] && !accepts(p.solution(i), p.entered(i)) {
			return false
		}
	}
	return true
}

func (p *Puzzle) isEntered(alternate map[int]string) bool {
	for i, solution := range alternate {
		if !p.isOpen(i) || !accepts(solution, p.entered(i)) {
			return false
		}
	}
	return true
}

// accepts reports whether a cell's entry counts as its solution. Case does not
// matter. A rebus also takes its first letter, and one that reads two ways, as
// "PB/AU" does, takes either half or both in either order.
func accepts(solution, entry string) bool {
	first, second, readsTwoWays := strings.Cut(solution, "/")
	forms := []string{solution, firstLetter(solution)}
	if readsTwoWays {
		forms = append(forms, first, second, firstLetter(second), second+"/"+first)
	}
	return slices.ContainsFunc(forms, func(form string) bool { return strings.EqualFold(form, entry) })
}

func firstLetter(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	return s[:size]
}
