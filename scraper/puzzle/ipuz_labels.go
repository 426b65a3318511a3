package puzzle

import (
	"maps"
	"strconv"
	"strings"
)

// maxLabelLength bounds a square's labels, which a named style gives once for any number of squares.
const maxLabelLength = 40

// setLabels finds the grid's answers, and numbers them as the file's squares
// do. A grid with no labels at all gets the usual numbers.
func (r *ipuzReader) setLabels(squares []square) error {
	p := r.puzzle
	p.Across, p.Down = p.findAnswers()
	labels := map[int]string{}
	for i, square := range squares {
		if len(square.label)+len(square.style.marks) > maxLabelLength {
			return variety("long text in a square, as at %s", p.place(i))
		}
		words := strings.Fields(square.label + " " + square.style.marks)
		if len(words) > 0 && p.isOpen(i) {
			labels[i] = strings.Join(words, " ")
		}
		r.omitIf(len(words) > 0 && !p.isOpen(i), "text in blocks")
	}
	if len(labels) == 0 || maps.Equal(labels, p.usualLabels()) {
		return nil
	}
	p.Labels = labels
	for _, clue := range p.cluesInOrder() {
		clue.Number = firstNumber(labels[p.index(clue.Row, clue.Col)])
	}
	return nil
}

func (p *Puzzle) usualLabels() map[int]string {
	labels := map[int]string{}
	for _, clue := range p.cluesInOrder() {
		labels[p.index(clue.Row, clue.Col)] = strconv.Itoa(clue.Number)
	}
	return labels
}

// firstNumber returns the first of the labels that is a clue number, or 0.
func firstNumber(labels string) int {
	for label := range strings.FieldsSeq(labels) {
		number, err := strconv.Atoi(label)
		if err == nil && number > 0 {
			return number
		}
	}
	return 0
}
