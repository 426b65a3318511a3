package puzzle

import (
	"errors"
	"slices"
	"strings"
)

// clueList places the file's clues of one direction on the grid.
type clueList struct {
	answers   *answerIndex
	direction Direction
	length    int
}

// place finds a clue's answers by its cells, or else by its number, or else by its position in the list.
func (l clueList) place(input clueInput, position int) (listedClue, error) {
	var clue listedClue
	names := input.names()
	if len(names) > 0 {
		clue.answer = l.answers.byName[answerName{direction: l.direction, label: names[0].label}]
		clue.furtherNames = names[1:]
	}
	if len(input.Continued) > 0 {
		clue.furtherNames = namesOf(input.Continued)
	}
	inOrder := l.answers.byDirection[l.direction]
	switch {
	case len(input.Cells) > 0:
		return l.placeByCells(clue, input.Cells)
	case len(names) == 0 && l.length != len(inOrder):
		return clue, variety("clues with no numbers that are not one for each answer")
	case len(names) == 0:
		clue.answer = inOrder[position]
	case clue.answer == nil:
		return clue, l.noAnswer(names[0].label)
	}
	return clue, nil
}

func (l clueList) placeByCells(clue listedClue, coordinates [][2]int) (listedClue, error) {
	along := l.answers.along(coordinates, l.direction, clue.answer)
	if slices.Index(along, clue.answer) > 0 {
		return clue, nil // some programs give a later part of a linked clue the cells of all the parts
	}
	if along == nil || along[0].direction != l.direction {
		return clue, variety("an answer that is not a whole %s run between blocks or bars", l.direction)
	}
	clue.answer = along[0]
	clue.further = along[1:]
	return clue, nil
}

// noAnswer explains a clue whose number starts no answer in its direction. The
// file is at fault only if its grid lacks the number altogether.
func (l clueList) noAnswer(label string) error {
	isInGrid := l.answers.byName[answerName{direction: l.direction.other(), label: label}] != nil
	for _, labels := range l.answers.puzzle.Labels {
		isInGrid = isInGrid || slices.Contains(strings.Fields(labels), label)
	}
	if isInGrid || firstNumber(label) == 0 {
		return variety("a clue that starts no %s answer of two or more cells", l.direction)
	}
	return errors.New("expected its number in the grid, found none")
}
