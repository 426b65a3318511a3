package puzzle_test

import (
	"slices"
	"testing"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func readSample(t *testing.T, name string) *puzzle.Puzzle {
	t.Helper()
	p, err := puzzle.Decode(Recorded(t, name))
	OK(t, err)
	return p
}

func TestPublicIPuzFiles(t *testing.T) {
	t.Parallel()
	type counts struct{ clues, unclued, enumerations, linkedParts, bars int }
	for name, want := range map[string]counts{
		"test":                        {clues: 10},
		"test-solved":                 {clues: 10},
		"15x15-linked-clues-examples": {clues: 36, enumerations: 36, linkedParts: 11},
		"3x3-barred":                  {clues: 5, enumerations: 5, bars: 4},
		"3x3-shape":                   {clues: 2, enumerations: 2},
		"5x5-cell-ranges":             {clues: 10, enumerations: 10, bars: 4},
		"5x5-linked-clues":            {clues: 2, enumerations: 2, linkedParts: 4},
		"ccw-american-demo":           {clues: 74},
		"first":                       {clues: 31, unclued: 1}, // its given word
	} {
		p := readSample(t, "ipuz-samples/"+name+".ipuz")
		got := counts{bars: len(p.Bars.Right) + len(p.Bars.Below)}
		for _, clue := range slices.Concat(p.Across, p.Down) {
			got.linkedParts += len(clue.Continued)
			if clue.Text != "" {
				got.clues++
			}
			if clue.Unclued {
				got.unclued++
			}
			if clue.Enumeration != "" {
				got.enumerations++
			}
		}
		Equal(t, name, got, want)
		Equal(t, name+" omits", p.Omitted, nil)
		checkReadsBack(t, p)
	}
}

func TestPublicVarietyPuzzles(t *testing.T) {
	t.Parallel()
	for name, lacking := range map[string]string{"spiral": "Inward", "test-diagonal": "Diagonal"} {
		_, err := puzzle.Decode(Recorded(t, "ipuz-samples/"+name+".ipuz"))
		Fails(t, err, lacking)
		Equal(t, name, miniwatch.KindOf(err), miniwatch.Unsupported)
	}
}

func TestPublicSolvedFiles(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]puzzle.Outcome{
		"ipuz-samples/test.ipuz":        puzzle.Untouched,
		"ipuz-samples/first.ipuz":       puzzle.Untouched,
		"ipuz-samples/test-solved.ipuz": puzzle.Clean,
		"puz-samples/test-solved.puz":   puzzle.Clean,
		"puz-samples/diagramless.puz":   puzzle.Untouched,
		"puz-samples/nyt_locked.puz":    puzzle.Untouched,
	} {
		Equal(t, name, readSample(t, name).Judge(), want)
	}
}
