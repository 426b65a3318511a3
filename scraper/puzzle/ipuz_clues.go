package puzzle

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// clueInput is the long form of a clue. It may also be [number, text], or only its text.
type clueInput struct {
	Number      scalar              `json:"number"`
	Numbers     []refInput          `json:"numbers"`
	Label       scalar              `json:"label"`
	HTML        scalar              `json:"clue"`
	Text        scalar              `json:"text"` // some programs' name for the above
	Enumeration scalar              `json:"enumeration"`
	Cells       [][2]int            `json:"cells"`
	Continued   oneOrMore[refInput] `json:"continued"`
	See         refInput            `json:"see"`

	// The model has no place for these.
	Image       scalar            `json:"image"`
	Hints       oneOrMore[scalar] `json:"hints"`
	Explanation scalar            `json:"explanation"`
}

// refInput points to another clue, as its number or as an object with a direction.
type refInput struct {
	Direction scalar `json:"direction"`
	Number    scalar `json:"number"`
}

func (r *refInput) UnmarshalJSON(data []byte) error {
	if !isObject(data) {
		return json.Unmarshal(data, &r.Number)
	}
	type object refInput
	return json.Unmarshal(data, (*object)(r))
}

func (r refInput) name() answerName {
	name := parseName(string(r.Number))
	if direction, ok := parseDirection(string(r.Direction)); ok {
		name.direction = direction
	}
	return name
}

func namesOf(refs []refInput) []answerName {
	names := make([]answerName, len(refs))
	for i, ref := range refs {
		names[i] = ref.name()
	}
	return names
}

// parseDirection reads a list's key, which may have a heading after a colon: "Across:Horizontal".
func parseDirection(key string) (Direction, bool) {
	name, _, _ := strings.Cut(key, ":")
	direction := Direction(strings.ToLower(strings.TrimSpace(name)))
	return direction, slices.Contains(directions, direction)
}

func parseClue(written json.RawMessage) (clueInput, error) {
	var clue clueInput
	if isObject(written) {
		err := unmarshal(written, &clue)
		return clue, err
	}
	if !isArray(written) {
		err := unmarshal(written, &clue.HTML)
		return clue, err
	}
	var items []scalar
	if err := unmarshal(written, &items); err != nil {
		return clue, err
	}
	if len(items) != 2 {
		return clue, fmt.Errorf("expected a number and a text, found %d values", len(items))
	}
	return clueInput{Number: items[0], HTML: items[1]}, nil
}

// names returns the answers that the clue's own number names: several for "5/3/1A" or "1, 5".
func (c clueInput) names() []answerName {
	if len(c.Numbers) > 0 {
		return namesOf(c.Numbers)
	}
	var names []answerName
	isSeparator := func(r rune) bool { return strings.ContainsRune("/,&+", r) }
	for number := range strings.FieldsFuncSeq(c.number(), isSeparator) {
		names = append(names, parseName(number))
	}
	return names
}

func (c clueInput) number() string {
	if c.Number.word() == "" {
		return c.Label.word()
	}
	return c.Number.word()
}

// label returns what the file shows in place of the answer's number, or "".
func (c clueInput) label(number int) string {
	label := c.Label.word()
	if label == "" {
		label = c.Number.word()
	}
	if label == strconv.Itoa(number) {
		return ""
	}
	return label
}

// listedClue is one of the file's clues, once its answer is known.
type listedClue struct {
	answer *answer
	// The further answers that it covers are known from its cells, or else have to be looked up.
	further      []*answer
	furtherNames []answerName
	see          answerName
}

func (r *ipuzReader) readClues() error {
	switch {
	case r.file.CluePlacement == "blocks":
		return variety("clues inside the grid")
	case r.file.FakeClues:
		return variety("clues that do not belong to their answers")
	case r.file.Clues == nil:
		return variety(`a grid with no "clues"`)
	}
	lists, err := r.cluesByDirection()
	if err != nil {
		return err
	}
	answers, err := indexAnswers(r.puzzle)
	if err != nil {
		return err
	}
	var listed []listedClue
	for _, direction := range directions {
		list := clueList{answers: answers, direction: direction, length: len(lists[direction])}
		for i, written := range lists[direction] {
			clue, err := r.readClue(list, i, written)
			if err != nil {
				return fmt.Errorf("at item %d of the %s clues: %w", i+1, direction, err)
			}
			listed = append(listed, clue)
		}
	}
	return linkClues(answers, listed)
}

func (r *ipuzReader) cluesByDirection() (map[Direction][]json.RawMessage, error) {
	lists := map[Direction][]json.RawMessage{}
	for _, key := range slices.Sorted(maps.Keys(r.file.Clues)) {
		list := r.file.Clues[key]
		direction, ok := parseDirection(key)
		if !ok && len(list) > 0 {
			return nil, variety("%.30q clues", key)
		}
		lists[direction] = append(lists[direction], list...)
	}
	return lists, nil
}

func (r *ipuzReader) readClue(list clueList, position int, written json.RawMessage) (listedClue, error) {
	input, err := parseClue(written)
	if err != nil {
		return listedClue{}, err
	}
	listed, err := list.place(input, position)
	if err != nil {
		return listedClue{}, err
	}
	found := listed.answer
	if found.isListed {
		return listedClue{}, variety("several clues for one answer")
	}
	found.isListed = true
	if input.HTML == "" {
		input.HTML = input.Text
	}
	found.SetSpans(input.HTML.spans())
	found.Label = input.label(found.Number)
	found.Enumeration = input.Enumeration.word()
	listed.see = input.See.name()
	r.omitIf(input.Image != "", "images")
	r.omitIf(len(input.Hints) > 0, "hints")
	r.omitIf(input.Explanation != "", "explanations")
	return listed, nil
}
