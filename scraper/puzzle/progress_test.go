package puzzle_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func flags(data string) []section { return []section{{name: "GEXT", data: data}} }

func TestJudgeAPuzFile(t *testing.T) {
	t.Parallel()
	const scrambled, noSolution = 4, 2
	for name, test := range map[string]struct {
		fill     string
		state    byte
		sections []section
		want     puzzle.Outcome
	}{
		"blank":             {fill: "---.", want: puzzle.Untouched},
		"blank, a circle":   {fill: "---.", sections: flags("\x80\x00\x00\x00"), want: puzzle.Untouched},
		"blank, timed":      {fill: "---.", sections: []section{{name: "LTIM", data: "5,1"}}, want: puzzle.Untouched},
		"revealed, erased":  {fill: "---.", sections: flags("\x40\x00\x00\x00"), want: puzzle.Unsolved},
		"partly filled":     {fill: "CA-.", want: puzzle.Unsolved},
		"wrong":             {fill: "COT.", want: puzzle.Unsolved},
		"wrong, revealed":   {fill: "XXX.", sections: flags("\x40\x40\x40\x00"), want: puzzle.Unsolved},
		"all revealed":      {fill: "CAT.", sections: flags("\x40\xc0\x50\x00"), want: puzzle.Revealed},
		"one revealed":      {fill: "CAT.", sections: flags("\x10\x40\x00\x00"), want: puzzle.Hinted},
		"once marked wrong": {fill: "CAT.", sections: flags("\x00\x10\x00\x00"), want: puzzle.Checked},
		"marked wrong":      {fill: "CAT.", sections: flags("\x00\x20\x00\x00"), want: puzzle.Checked},
		"right":             {fill: "CAT.", sections: flags("\x80\x00\x00\x00"), want: puzzle.Clean},
		"in lower case":     {fill: "cAt.", want: puzzle.Clean},
		"scrambled":         {fill: "CAT.", state: scrambled, want: puzzle.Unverified},
		"scrambled, partly": {fill: "C--.", state: scrambled, want: puzzle.Unsolved},
		"no solution":       {fill: "CAT.", state: noSolution, want: puzzle.Unverified},
	} {
		file := otherPuz{solution: "CAT.", fill: test.fill, state: test.state, sections: test.sections}
		Equal(t, name, Must(puzzle.Decode(file.bytes())).Judge(), test.want)
	}
}

func TestJudgeARebus(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		solution, entered string
		want              puzzle.Outcome
	}{
		{solution: "STAR", entered: "STAR", want: puzzle.Clean},
		{solution: "STAR", entered: "star", want: puzzle.Clean},
		{solution: "STAR", entered: "", want: puzzle.Clean}, // only its first letter, in the grid
		{solution: "STAR", entered: "STOP", want: puzzle.Unsolved},
		{solution: "STAR", entered: "STA", want: puzzle.Unsolved},
		{solution: "SN/AU", entered: "AU", want: puzzle.Clean},
		{solution: "SN/AU", entered: "A", want: puzzle.Clean},
		{solution: "SN/AU", entered: "AU/SN", want: puzzle.Clean},
		{solution: "SN/AU", entered: "U", want: puzzle.Unsolved},
	} {
		file := otherPuz{solution: "ST", fill: "ST", sections: []section{
			{name: "GRBS", data: "\x02\x00"},
			{name: "RTBL", data: " 1:" + test.solution + ";"},
			{name: "RUSR", data: test.entered + "\x00\x00"},
		}}
		Equal(t, test.entered+" for "+test.solution, Must(puzzle.Decode(file.bytes())).Judge(), test.want)
	}
}

func TestJudgeAlternates(t *testing.T) {
	t.Parallel()
	for fill, want := range map[string]puzzle.Outcome{
		"CAT": puzzle.Clean,
		"DOT": puzzle.Clean,
		"CAÑ": puzzle.Clean,
		"doñ": puzzle.Clean,
		"DAT": puzzle.Unsolved, // half of an alternate
		"CAX": puzzle.Unsolved,
	} {
		p := &puzzle.Puzzle{
			Width:      3,
			Height:     1,
			Rows:       [][]string{{"C", "A", "T"}},
			Alternates: []map[int]string{{0: "D", 1: "O"}, {2: "Ñ"}, {2: "X", 99: "X"}},
			Progress:   &puzzle.Progress{Fill: [][]string{strings.Split(fill, "")}},
		}
		Equal(t, fill, p.Judge(), want)
	}
}

func TestTimer(t *testing.T) {
	t.Parallel()
	for written, want := range map[string]time.Duration{
		"91,1":                   91 * time.Second,
		"3700,0":                 3700 * time.Second,
		"42":                     42 * time.Second,
		"0,1":                    0,
		"-5,1":                   0,
		"soon":                   0,
		"99999999999999999999,1": 0,
	} {
		file := otherPuz{solution: "AB", fill: "--", sections: []section{{name: "LTIM", data: written}}}
		Equal(t, written, Must(puzzle.Decode(file.bytes())).Progress.Elapsed(), want)
	}
}

func TestJudgeAnIPuzFile(t *testing.T) {
	t.Parallel()
	const rest = `["A","G","O"],["B","E","T"]]`
	const blankRest = `[0,0,0],[null,"",0]]`
	const given = `"puzzle": [[{"cell":1,"value":"C"},2,3],[4,0,0],[5,0,0]],`
	for fields, want := range map[string]puzzle.Outcome{
		`"saved": []`:                                 puzzle.Untouched,
		`"saved": [[0,""," "],` + blankRest:           puzzle.Untouched,
		given + `"saved": [["C",0,0],` + blankRest:    puzzle.Untouched,
		`"saved": [["C",0,0],` + blankRest:            puzzle.Unsolved,
		`"saved": [["X","A","T"],` + rest:             puzzle.Unsolved,
		`"saved": [[["C","K"],"A","T"],` + rest:       puzzle.Unsolved, // two pencilled guesses
		`"saved": [[{"value":"c"},"A","T"],` + rest:   puzzle.Clean,
		given + `"saved": [[0,"A","T"],` + rest:       puzzle.Clean,
		`"solution": null, "saved": [[1,2,3],` + rest: puzzle.Unverified,

		// Some programs print the solver's entries in the puzzle grid too.
		strings.Replace(given, "C", "X", 1) + `"saved": [["X","A","T"],` + rest: puzzle.Unsolved,
	} {
		Equal(t, fields, readIPuz(fields).Judge(), want)
	}
}
