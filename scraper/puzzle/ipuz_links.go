package puzzle

import (
	"regexp"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// linkClues joins the clues that cover several answers to those answers, and
// marks the answers that are left with no clue.
func linkClues(answers *answerIndex, listed []listedClue) error {
	linked := links{}
	for _, clue := range listed {
		further, err := clue.furtherAnswers(answers)
		if err != nil {
			return err
		}
		for _, part := range further {
			if err := linked.add(clue.answer, part); err != nil {
				return err
			}
		}
	}
	// "see" comes second, so that a clue's own list decides the order of its parts.
	for _, clue := range listed {
		if err := linked.addSee(answers, clue); err != nil {
			return err
		}
	}
	for _, found := range answers.all() {
		found.Unclued = !found.isListed && found.PartOf.IsZero()
	}
	return nil
}

func (c listedClue) furtherAnswers(answers *answerIndex) ([]*answer, error) {
	if len(c.further) > 0 {
		return c.further, nil
	}
	var further []*answer
	for _, name := range c.furtherNames {
		part := answers.named(name, c.answer.direction, lacksOwnClue)
		if part == nil {
			return nil, variety("a clue that continues in no answer of the grid, as %s does", c.answer.ref())
		}
		further = append(further, part)
	}
	return further, nil
}

// pointer is the text of a clue that only sends the solver to another, such as "See 5".
var pointer = regexp.MustCompile(`(?i)^(see\b|-*$)`)

func hasOwnClue(a *answer) bool { return a.isListed && !pointer.MatchString(text.Clip(a.Text, 10)) }

func lacksOwnClue(a *answer) bool { return !hasOwnClue(a) }

// links is the set of joins that have been made.
type links map[link]bool

type link struct{ whole, part *answer }

func (l links) add(whole, part *answer) error {
	join := link{whole: whole, part: part}
	if whole == part || l[join] {
		return nil
	}
	if whole.Number == 0 || part.Number == 0 {
		return variety("linked answers that have no numbers")
	}
	l[join] = true
	whole.Continued = append(whole.Continued, part.ref())
	if part.PartOf.IsZero() {
		part.PartOf = whole.ref()
	}
	return nil
}

// addSee follows a clue that sends the solver to another.
func (l links) addSee(answers *answerIndex, clue listedClue) error {
	part := clue.answer
	if clue.see.label == "" || !part.PartOf.IsZero() {
		return nil
	}
	whole := answers.named(clue.see, part.direction, hasOwnClue)
	if whole == nil {
		return variety("a clue that points to no answer of the grid, as %s does", part.ref())
	}
	return l.add(whole, part)
}
