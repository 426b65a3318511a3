package puzzle_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var allFormats = []puzzle.Format{puzzle.Puz, puzzle.IPuz, puzzle.JSON}

func tiny() *puzzle.Puzzle {
	p := &puzzle.Puzzle{
		Title:   "Café",
		Width:   2,
		Height:  2,
		Rows:    [][]string{{"STAR", "Ñ"}, {"M", "O"}},
		Circled: []int{3},
	}
	return Must(p, p.SetClues(map[int]string{1: "One", 3: "Three"}, map[int]string{1: "First", 2: "Second"}))
}

// asciiTiny fits either version of .puz.
func asciiTiny() *puzzle.Puzzle {
	p := tiny()
	p.Rows[0][1] = "N"
	return p
}

func readBack(p *puzzle.Puzzle, format puzzle.Format) *puzzle.Puzzle {
	return Must(puzzle.Decode(Must(p.Encode(format))))
}

func TestTextFilesAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	for _, format := range []puzzle.Format{puzzle.IPuz, puzzle.JSON} {
		file := strings.ReplaceAll(string(Must(tiny().Encode(format))), "\n", "\r\n")
		Equal(t, string(format), Must(puzzle.Decode([]byte("\uFEFF"+file))), tiny())
		_, err := puzzle.Decode([]byte(strings.ReplaceAll(file, "Ñ", "\xd1")))
		Fails(t, err, "save it as UTF-8")
	}
}

func TestFileName(t *testing.T) {
	t.Parallel()
	date := Must(puzzle.ParseDate("2026-10-25"))
	for title, want := range map[string]string{
		`../../up\out: CON?.exe`: "2026-10-25-up-out-con-exe.puz",
		"":                       "2026-10-25.puz",
		"小さな\u202Eパズル":           "2026-10-25-小さな-パズル.puz",
		strings.Repeat("a", 999): "2026-10-25-" + strings.Repeat("a", 45) + ".puz",
	} {
		p := &puzzle.Puzzle{Date: date, Title: title}
		Equal(t, title, p.FileName(puzzle.Puz), want)
	}
}

func TestWrongCallsDoNotPanic(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]*puzzle.Puzzle{
		"nil":        nil,
		"zero":       {},
		"short rows": {Width: 2, Height: 2, Rows: [][]string{{"A"}}},
		"short fill": {Width: 1, Height: 1, Rows: [][]string{{"A"}}, Progress: &puzzle.Progress{}},
	} {
		Fails(t, p.Validate(), "expected")
		Fails(t, p.SetClues(nil, nil), "expected")
		for _, format := range allFormats {
			_, err := p.Encode(format)
			Fails(t, err, "expected")
		}
		p.SetNotesSpans(nil)
		Equal(t, name+": notes", p.NotesSpans(), nil)
		Equal(t, name+": cells", p.Cells(), nil)
		Equal(t, name+": format", p.BestFormat(), puzzle.IPuz)
		Equal(t, name+": name", p.FileName(puzzle.Puz), "undated.puz")
		Equal(t, name+" is clean", p.Judge() == puzzle.Clean, false)
	}

	misplaced := tiny()
	misplaced.Across[0].Row = 99
	Fails(t, misplaced.Validate(), "do not fit")
	Equal(t, "rows with a misplaced clue", len(misplaced.Cells()), 2)
}

var (
	anyWords = rapid.StringOf(rapid.RuneFrom([]rune("aéÃ©€’ <&;|\r\n小")))
	anyCell  = rapid.SampledFrom([]string{"N", "Ñ", "Ю", "#", "0", ":", "A;B", "ÖL", "-"})
	anySpan  = rapid.Custom(func(t *rapid.T) puzzle.Span {
		span := puzzle.Span{Text: anyWords.Draw(t, "text")}
		for _, tag := range rapid.SliceOfN(anyTag, 0, 3).Draw(t, "tags") {
			span.Style = span.WithTag(tag)
		}
		span.Link = rapid.SampledFrom([]string{"", "", "https://site.test/?a=1&b='2'||"}).Draw(t, "link")
		span.Spoiler = rapid.Bool().Draw(t, "spoiler")
		return span
	})
	anyTag = rapid.SampledFrom([]string{"i", "b", "u", "s", "code", "sub", "sup"})
)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	Property(t, func(t *rapid.T) {
		p := tiny()
		p.ID = "abc"
		p.URL = "http://site.test/crosswords/abc"
		p.Date = Must(puzzle.ParseDate("2026-11-20"))
		p.Title = anyWords.Draw(t, "title")
		p.Author = anyWords.Draw(t, "author")
		p.Copyright = "Copyright " + p.Author
		p.Down[1].Text = anyWords.Draw(t, "plain clue")
		p.Across[0].SetSpans(rapid.SliceOfN(anySpan, 0, 4).Draw(t, "clue"))
		p.SetNotesSpans(rapid.SliceOfN(anySpan, 0, 4).Draw(t, "notes"))
		p.Rows[0][1] = anyCell.Draw(t, "cell")
		if rapid.Bool().Draw(t, "alternates") {
			p.Alternates = []map[int]string{{2: "X"}}
		}
		if rapid.Bool().Draw(t, "progress") {
			fill := [][]string{{anyCell.Draw(t, "fill"), ""}, {"m", "O"}}
			p.Progress = &puzzle.Progress{Fill: fill, ElapsedMs: 91_000, Revealed: []int{3}, Checked: []int{0, 3}}
		}
		want := string(Must(p.Encode(puzzle.JSON)))
		for _, format := range []puzzle.Format{p.BestFormat(), puzzle.IPuz, puzzle.JSON} {
			got := string(Must(readBack(p, format).Encode(puzzle.JSON)))
			if got != want {
				t.Fatalf("%s read back as\n%swant\n%s", format, got, want)
			}
		}
	})
}

// square returns an open grid of circles, solved.
func square(side int) *puzzle.Puzzle {
	p := &puzzle.Puzzle{Width: side, Height: side}
	across := map[int]string{1: "<1>"}
	down := map[int]string{}
	for i := range side {
		p.Rows = append(p.Rows, strings.Split(strings.Repeat("A", side), ""))
		down[i+1] = fmt.Sprintf("<%d>", i)
		if i > 0 {
			across[side+i] = fmt.Sprintf("<%d>", i)
		}
	}
	for i := range side * side {
		p.Circled = append(p.Circled, i)
	}
	p.Progress = &puzzle.Progress{Fill: p.Rows}
	return Must(p, p.SetClues(across, down))
}

func TestLargestGridReadsBack(t *testing.T) {
	t.Parallel()
	p := square(Size(40, puzzle.MaxSide))
	for _, format := range allFormats {
		got := readBack(p, format)
		Equal(t, string(format), got, p)
		Equal(t, "outcome", got.Judge(), puzzle.Clean)
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, format := range allFormats {
		for _, side := range []int{5, 64, puzzle.MaxSide} {
			file := Must(square(side).Encode(format))
			b.Run(fmt.Sprintf("%s/%d", format, side), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					Must(puzzle.Decode(file))
				}
			})
		}
	}
}
