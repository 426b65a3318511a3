package puzzle_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	plainDown = `"Down": [[1, "Taxi"], [2, "Era"], [3, "Child"]]`
	plainIPuz = `{
		"version": "http://ipuz.org/v2",
		"kind": ["http://ipuz.org/crossword#1"],
		"dimensions": {"width": 3, "height": 3},
		"puzzle": [[1, 2, 3], [4, 0, 0], [5, 0, 0]],
		"solution": [["C", "A", "T"], ["A", "G", "O"], ["B", "E", "T"]],
		"clues": {"Across": [[1, "Pet"], [4, "Past"], [5, "Wager"]], ` + plainDown + `}
	}`
)

// ipuzWith returns plainIPuz with some fields added or replaced.
func ipuzWith(fields string) []byte {
	file := Decode[map[string]json.RawMessage]([]byte(plainIPuz))
	maps.Copy(file, Decode[map[string]json.RawMessage]([]byte("{"+fields+"}")))
	return Must(json.Marshal(file))
}

func readIPuz(fields string) *puzzle.Puzzle { return Must(puzzle.Decode(ipuzWith(fields))) }

func withAcross(clues string) string {
	return `"clues": {"Across": [` + clues + `], ` + plainDown + `}`
}

// withStyle styles the middle square.
func withStyle(style string) string {
	return `"puzzle": [[1, 2, 3], [4, {"cell": 0, "style": ` + style + `}, 0], [5, 0, 0]]`
}

// withMiddle replaces the solution of the middle square.
func withMiddle(value string) string {
	return `"solution": [["C", "A", "T"], ["A", ` + value + `, "O"], ["B", "E", "T"]]`
}

func quoted(s string) string { return string(Must(json.Marshal(s))) }

// sameIPuz holds other ways to write plainIPuz.
var sameIPuz = []string{
	`"kind": "https://ipuz.org/crossword#1"`,
	`"kind": ["http://ipuz.org/crossword/crypticcrossword#1", "https://libipuz.org/barred#1"]`,
	`"dimensions": {"width": "3", "height": "3"}`,
	`"dimensions": {"width": 3.0, "height": 3.0}, "puzzle": [[1.0, 2.0, 3.0], [4.0, 0.0, 0.0], [5.0, 0.0, 0.0]]`,
	`"title": null, "notes": "", "intro": "", "zones": [], "styles": {}`,
	`"puzzle": [["1", "2", "3"], ["4", "0", ""], [{"cell": "5"}, {}, {"style": null}]]`,
	`"puzzle": [[1, 2, 3], [4, ":", ":"], [5, ":", 0]], "empty": ":"`,
	`"puzzle": [[1, 2, 3], [4, null, null], [5, null, null]]`,
	`"puzzle": [[0, 0, 0], [0, 0, 0], [0, 0, 0]]`,
	withStyle(`{"color": "FFFFFF", "colortext": "000000", "highlight": false}`),
	withMiddle(`{"value": "G", "cell": 0}`),
	withMiddle(`{"cell": "G"}`),
	withMiddle(`["G"]`),
	withMiddle(`{"Across": "G", "Down": "G"}`),
	withAcross(`["5", "Wager"], ["1", "Pet"], {"number": 4, "clue": "Past", "answer": "ago"}`),
	withAcross(`"Pet", "Past", {"number": "", "clue": "Wager"}`),
	withAcross(`{"label": "1", "text": "Pet"}, [4, "Past"], [5, "Wager"]`),
	withAcross(`{"clue": "Past", "cells": [[1,2],[2,2],[3,2]]}, [1, "Pet"], [5, "Wager"]`),
	withAcross(`{"number": 4, "clue": "Past", "cells": [[0,1],[1,1],[2,1]]}, [1, "Pet"], [5, "Wager"]`),
	`"clues": {"across:Waagerecht": [[1, "Pet"], [4, "Past"], [5, "Wager"]], "Diagonal": [], ` + plainDown + `}`,
}

func TestOtherWaysToWriteTheSameIPuz(t *testing.T) {
	t.Parallel()
	want := &puzzle.Puzzle{Width: 3, Height: 3, Rows: [][]string{{"C", "A", "T"}, {"A", "G", "O"}, {"B", "E", "T"}}}
	across := map[int]string{1: "Pet", 4: "Past", 5: "Wager"}
	OK(t, want.SetClues(across, map[int]string{1: "Taxi", 2: "Era", 3: "Child"}))
	for _, fields := range sameIPuz {
		Equal(t, fields, readIPuz(fields), want)
	}
	for _, file := range []string{plainIPuz, "ipuz(" + plainIPuz + ")", "\uFEFFipuz(\r\n" + plainIPuz + "\r\n);\r\n"} {
		Equal(t, "wrapped", Must(puzzle.Decode([]byte(file))), want)
	}
}

// richIPuz maps files to a part of the JSON that they must read as.
var richIPuz = map[string]string{
	withStyle(`{"shapebg": "circle"}`):                         `"circled":[4]`,
	withStyle(`{"highlight": true}`):                           `"shaded":[4]`,
	withStyle(`{"color": "#C0C0C0"}`):                          `"shaded":[4]`,
	withStyle(`{"color": 2}`):                                  `"shaded":[4]`,
	withStyle(`"grey"`) + `, "styles": {"grey": {"color": 1}}`: `"shaded":[4]`,
	withMiddle(`{"value": "G", "style": {"highlight": true}}`): `"shaded":[4]`,
	withStyle(`{"mark": {"TR": "a"}}`):                         `"3":"4","4":"a","6":"5"}`,

	`"puzzle": [[1,2,3],[4,0,0],[5,0,{"cell":"#","style":{"color":"FF0000"}}]], "solution": []`: `["colored blocks"]`,

	withStyle(`{"label": "#"}`): `"4":"#"`,

	withMiddle(`["G", "X", "YZ"]`):                    `"alternates":[{"4":"X"},{"4":"YZ"}]`,
	withMiddle(`{"Across": "G", "Down": "X"}`):        `["A","G/X","O"]`,
	withMiddle(`"0"`):                                 `["A","0","O"]`,
	withMiddle(`7`):                                   `["A","7","O"]`,
	withMiddle(`"#"`) + `, "block": "*"`:              `["A","#","O"]`,
	withMiddle(`0`):                                   `"noSolution":"incomplete"`,
	`"solution": null`:                                `"noSolution":"absent"`,
	`"puzzle": [[1,2,3],[4,{"value":"G"},0],[5,0,0]]`: `"given":{"4":"G"}`,

	`"title": "<b>A</b> &amp; B", "date": "3/4/2026"`:      `"date":"2026-03-04","title":"A \u0026 B"`,
	`"intro": "First", "notes": "One<br>Two"`:              `"notes":"First\n\nOne\nTwo"`,
	`"copyright": "<A> &amp; B"`:                           `"copyright":"\u003cA\u003e \u0026amp; B"`,
	`"author": "A &amp; B", "copyright": "2026 A &amp; B"`: `"copyright":"2026 A \u0026 B"`,

	withAcross(`{"number": 1, "clue": "Pet", "enumeration": "1,2"}`): `"length":3,"enumeration":"1,2"}`,
	withAcross(`[1, "Pet"], [5, "Wager"]`):                           `"row":1,"col":0,"length":3,"unclued":true}`,
	withAcross(`["1-3", "Pet"]`):                                     `"col":0,"length":3,"label":"1-3"}`,

	// The second row is not numbered, so the third is 4 and not 5.
	`"puzzle": [[1,2,3],[0,0,0],[4,0,0]], ` + withAcross(`[4, "Wager"]`):    `{"number":4,"text":"Wager","row":2`,
	`"puzzle": [[1,2,3],["A",0,0],[4,0,0]], ` + withAcross(`["A", "Past"]`): `{"number":0,"text":"Past","row":1`,

	withStyle(`{"shapebg": "star"}`):             `"omitted":["shapes, which are shown as circles"]`,
	withStyle(`{"imagebg": "a", "dotted": "T"}`): `"omitted":["images","styles of borders"]`,
	`"zones": [{"rect": [1, 1, 2, 2]}]`:          `"omitted":["zones"]`,
	`"date": "31/12/2026"`:                       `"omitted":["a date that is not MM/DD/YYYY"]`,
}

func TestWhatIPuzCanSay(t *testing.T) {
	t.Parallel()
	for fields, want := range richIPuz {
		p := readIPuz(fields)
		Contains(t, string(Must(p.Encode(puzzle.JSON))), want)
		checkReadsBack(t, p)
	}
}

// checkReadsBack writes p in each format that takes it.
func checkReadsBack(t *testing.T, p *puzzle.Puzzle) {
	t.Helper()
	p.Omitted = nil
	for _, format := range allFormats {
		file, err := p.Encode(format)
		if !errors.Is(err, puzzle.ErrUnsupported) {
			got := Must(puzzle.Decode(file))
			Equal(t, "clues from "+string(format), slices.Concat(got.Across, got.Down), slices.Concat(p.Across, p.Down))
			Equal(t, "cells from "+string(format), got.Cells(), p.Cells())
		}
	}
}

func TestBarsOnAnySide(t *testing.T) {
	t.Parallel()
	const unclued = `, "clues": {}`
	for sides, want := range map[string]puzzle.Bars{
		"L":    {Right: []int{3}},
		"t":    {Below: []int{1}},
		"RB":   {Right: []int{4}, Below: []int{4}},
		"T, R": {Right: []int{4}, Below: []int{1}},
	} {
		Equal(t, sides, readIPuz(withStyle(`{"barred": "`+sides+`"}`)+unclued).Bars, want)
	}

	p := readIPuz(`"puzzle": [
		[{"cell": 1, "style": {"barred": "TL"}}, {"cell": 2, "style": {"barred": "R"}}, {"cell": 3, "style": "left"}],
		[4, 0, 0], [5, 0, 0]], "styles": {"left": {"barred": "L"}}`)
	Equal(t, "a bar given twice, and two on the edge", p.Bars, puzzle.Bars{Right: []int{1}})
	Equal(t, "length of 1 across", p.Across[0].Length, 2)
}

// linkedIPuz holds ways to say that 1 across continues in 5 across and then 3 down.
var linkedIPuz = []string{
	`{"number": 1, "continued": [{"direction": "Across", "number": 5}, {"direction": "Down", "number": "3"}]}`,
	`{"number": 1, "continued": [5, 3]}, [5, "See 1"]`,
	`{"numbers": [1, 5, "3"]}`,
	`["1/5/3D", "Long"]`,
	`["1, 5 ac & 3 Down", "Long"]`,
	`{"number": 1, "cells": [[1,1],[2,1],[3,1], [1,3],[2,3],[3,3], [3,1],[3,2],[3,3]]}`,
	`["1/5/3", "Long"], {"number": 5, "cells": [[0,0],[1,0],[2,0], [0,2],[1,2],[2,2]], "see": 1}`,
}

func TestLinkedClues(t *testing.T) {
	t.Parallel()
	oneAcross := puzzle.ClueRef{Direction: puzzle.Across, Number: 1}
	parts := []puzzle.ClueRef{{Direction: puzzle.Across, Number: 5}, {Direction: puzzle.Down, Number: 3}}
	for _, clues := range linkedIPuz {
		p := readIPuz(withAcross(clues))
		Equal(t, clues, p.Across[0].Continued, parts)
		Equal(t, "5 across", p.Across[2].PartOf, oneAcross)
		Equal(t, "3 down", p.Down[2].PartOf, oneAcross)
		Equal(t, "5 across is unclued", p.Across[2].Unclued, false)
		Equal(t, "format", p.BestFormat(), puzzle.IPuz)
		checkReadsBack(t, p)
	}

	p := readIPuz(withAcross(`[1, "Long"], {"number": 5, "see": 1}`))
	Equal(t, "by see alone", p.Across[0].Continued, parts[:1])

	p = readIPuz(`"clues": {"Across": [[1, "Pet"], ["4/1", "Long"]], "Down": [[1, "See 4"]]}`)
	Equal(t, "1 is the one with no clue of its own", p.Across[1].Continued[0].Direction, puzzle.Down)
}

// varietyIPuz maps sound files to what we lack for them.
var varietyIPuz = map[string]string{
	`"kind": ["http://ipuz.org/sudoku#1"], "puzzle": "other"`:                      `the kind "sudoku"`,
	`"kind": ["http://ipuz.org/crossword#1", "http://site.test/ipuz/coded#1"]`:     `the kind "coded"`,
	`"kind": ["http://ipuz.org/crossword/arrowword#1"]`:                            `the kind "arrowword"`,
	`"clueplacement": "blocks"`:                                                    "clues inside the grid",
	`"fakeclues": true`:                                                            "do not belong",
	`"clues": null`:                                                                `no "clues"`,
	`"clues": {"Diagonal": [[1, "Slant"]], ` + plainDown + `}`:                     `"Diagonal" clues`,
	`"dimensions": {"width": 300, "height": 3}`:                                    "over 255",
	`"puzzle": [[1,2,3],[4,"#",0],[5,0,0]]`:                                        "letters in a block",
	`"puzzle": [[1,2,3],[1,0,0],[5,0,0]]`:                                          "a number that starts several",
	withMiddle(`"."`):                                                              "a full stop",
	withStyle(`{"label": "` + strings.Repeat("long ", 10) + `"}`):                  "long text",
	withAcross(`[2, "Midway"]`):                                                    "starts no across answer",
	withAcross(`[1, "Once"], [1, "Twice"]`):                                        "several clues for one answer",
	withAcross(`"Only one"`):                                                       "no numbers",
	withAcross(`{"number": 1, "cells": [[1,1],[2,1]]}`):                            "not a whole across run",
	withAcross(`{"number": 1, "cells": [[3,1],[2,1],[1,1]]}`):                      "not a whole across run",
	withAcross(`{"number": 1, "continued": [{"direction": "Down", "number": 5}]}`): "continues in no answer",
}

func TestVarietyPuzzlesAreUnsupported(t *testing.T) {
	t.Parallel()
	for fields, want := range varietyIPuz {
		_, err := puzzle.Decode(ipuzWith(fields))
		Fails(t, err, want)
		Equal(t, want, miniwatch.KindOf(err), miniwatch.Unsupported)
		Equal(t, "ErrUnsupported", errors.Is(err, puzzle.ErrUnsupported), true)
		Equal(t, "ErrCorrupt", errors.Is(err, puzzle.ErrCorrupt), false)
	}
}

// damagedIPuz maps damaged files to the place that the error must name.
var damagedIPuz = map[string]string{
	`"kind": null`:                       `the key "kind"`,
	`"dimensions": null`:                 `the key "dimensions"`,
	`"dimensions": {"width": 3}`:         "dimensions.height",
	`"puzzle": null`:                     `the key "puzzle"`,
	`"puzzle": [[1,2,3]]`:                `3 rows in "puzzle", found 1`,
	`"solution": ["QZX", "QZX", "QZX"]`:  "an array in solution, found a JSON string",
	`"saved": [["QZX"], [], []]`:         `3 cells in row 1 of "saved"`,
	withMiddle(`[["QZX"]]`):              `row 2, column 2 of "solution": expected a string, found a JSON array`,
	withStyle(`"QZX"`):                   "one of the file's styles",
	withStyle(`{"barred": "QZX"}`):       "T, B, L and R",
	withAcross(`[1, "QZX", "QZX"]`):      "item 1 of the across clues",
	withAcross(`[1, "QZX"], [9, "QZX"]`): "item 2 of the across clues: expected its number in the grid",
	withAcross(`{"cells": [[1.9876]]}`):  "a whole number in cells, found a JSON number",
}

func TestErrorsSayWhereAndQuoteNothing(t *testing.T) {
	t.Parallel()
	files := map[string]string{
		"":                                 "an empty file",
		"QZX QZX":                          "7 bytes of something else",
		"<p>QZX":                           "HTML or XML",
		`{"rows": [[QZX]]}`:                "broken or cut off at byte 12",
		`{"grid": "QZX"}`:                  `"kind" of ipuz or "rows"`,
		`{"date": "QZX"}`:                  "a value that cannot be read",
		`{"alternates": [{"QZX": "QZX"}]}`: "in alternates",
		`{"rows": [` + strings.Repeat("[],", 1_000_001): "at most 1000000 values",
	}
	for fields, want := range damagedIPuz {
		files[string(ipuzWith(fields))] = want
	}
	puz := otherPuz{solution: "QZX", fill: "---", clue: "QZX"}.bytes()
	files[string(puz[:len(puz)-2])] = "cut off in its text"
	files[string(puz)+"QZXQ\x01\x00QZX\x00"] = "section 1"

	for file, want := range files {
		_, err := puzzle.Decode([]byte(file))
		Fails(t, err, want)
		Equal(t, want, miniwatch.KindOf(err), miniwatch.Corrupt)
		quotes := strings.Contains(err.Error(), "Q") || strings.Contains(err.Error(), "9876")
		Equal(t, fmt.Sprint(err, " quotes the file"), quotes, false)
	}
}
