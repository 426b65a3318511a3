package puzzle_test

import (
	"fmt"
	"log"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func Example() {
	p := &puzzle.Puzzle{Title: "Tiny", Width: 2, Height: 2, Rows: [][]string{{"A", "T"}, {"M", "O"}}, Shaded: []int{0}}
	across := map[int]string{1: "Email sign", 3: "Short moment"}
	down := map[int]string{1: "Before noon", 2: "Toward"}
	if err := p.SetClues(across, down); err != nil {
		log.Fatal(err)
	}
	_, err := p.Encode(puzzle.Puz)
	fmt.Println(err)
	fmt.Println(p.BestFormat())
	// Output:
	// the format cannot hold this puzzle: .puz has no way to write shaded cells; use ipuz
	// ipuz
}

const savedFile = `{
	"kind": ["http://ipuz.org/crossword#1"],
	"dimensions": {"width": 2, "height": 1},
	"puzzle": [[1, 0]],
	"solution": [["E", "T"]],
	"saved": [["e", "t"]],
	"clues": {"Across": [[1, "<i>Film hero</i> who ||goes home||"]]}
}`

func ExamplePuzzle_Judge() {
	p, err := puzzle.Decode([]byte(savedFile))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.Judge())
	// Output: clean
}

func ExampleClue_Spans() {
	p, err := puzzle.Decode([]byte(savedFile))
	if err != nil {
		log.Fatal(err)
	}
	for _, span := range p.Across[0].Spans() {
		fmt.Printf("%q italic=%t spoiler=%t\n", span.Text, span.Italic, span.Spoiler)
	}
	// Output:
	// "Film hero" italic=true spoiler=false
	// " who " italic=false spoiler=false
	// "goes home" italic=false spoiler=true
}
