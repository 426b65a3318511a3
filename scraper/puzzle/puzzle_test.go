package puzzle_test

import (
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func Example() {
	p := &puzzle.Puzzle{Title: "Tiny", Width: 2, Height: 2, Rows: [][]string{{"A", "T"}, {"M", "O"}}, Shaded: []int{0}}
	err := p.SetClues(map[int]string{1: "Email sign", 3: "Short moment"}, map[int]string{1: "Before noon", 2: "Toward"})
	if err != nil {
		log.Fatal(err)
	}
	_, err = p.Encode(puzzle.Puz)
	fmt.Println(err)
	fmt.Println(p.BestFormat())
	// Output:
	// the format cannot hold this puzzle: .puz has no way to write shaded cells; use ipuz
	// ipuz
}

func tiny() *puzzle.Puzzle {
	p := &puzzle.Puzzle{Title: "Café", Width: 2, Height: 2, Rows: [][]string{{"STAR", "Ñ"}, {"M", "O"}}, Circled: []int{3}}
	return Must(p, p.SetClues(map[int]string{1: "One", 3: "Three"}, map[int]string{1: "First", 2: "Second"}))
}

func TestPuzVersion(t *testing.T) {
	p := tiny()
	file := Must(p.Encode(puzzle.Puz))
	Equal(t, "version", string(file[0x18:0x1b]), "1.3")
	Contains(t, string(file), "Caf\xe9\x00", "S\xd1MO----", " 0:STAR;")

	p.Title = "小"
	Equal(t, "format for UTF-8 text with a Latin-1 cell", p.BestFormat(), puzzle.IPuz)
	p.Rows[0][1] = "N"
	Equal(t, "version", string(Must(p.Encode(puzzle.Puz))[0x18:0x1b]), "2.0")
}

func TestDamageIsNeverRead(t *testing.T) {
	file := Must(tiny().Encode(puzzle.Puz))
	for i := range file {
		damaged := slices.Clone(file)
		damaged[i] ^= 0x11
		// No checksum covers a section's name, so a reader can only pass that section over.
		at := strings.Index(string(file), "GEXT")
		inName := i >= at && i < at+4
		if p, err := puzzle.Decode(damaged); err == nil && !inName && !reflect.DeepEqual(p, tiny()) {
			t.Errorf("byte %d changed, and the file read as %+v", i, p)
		} else if err != nil && !errors.Is(err, puzzle.ErrCorrupt) {
			t.Errorf("byte %d: %v", i, err)
		}
	}
}

func TestTextFilesAsEditorsSaveThem(t *testing.T) {
	for _, format := range []puzzle.Format{puzzle.IPuz, puzzle.JSON} {
		file := "\uFEFF" + strings.ReplaceAll(string(Must(tiny().Encode(format))), "\n", "\r\n")
		Equal(t, string(format), Must(puzzle.Decode([]byte(file))), tiny())
		_, err := puzzle.Decode([]byte(strings.ReplaceAll(file[len("\uFEFF"):], "Ñ", "\xd1")))
		Fails(t, err, "save it as UTF-8")
	}
}

func TestFileName(t *testing.T) {
	date := Must(puzzle.ParseDate("2026-10-25"))
	for title, want := range map[string]string{
		`../../up\out: CON?.exe`: "2026-10-25-up-out-con-exe.puz",
		"":                       "2026-10-25.puz",
		"小さな\u202Eパズル":           "2026-10-25-小さな-パズル.puz",
		strings.Repeat("a", 999): "2026-10-25-" + strings.Repeat("a", 45) + ".puz",
	} {
		Equal(t, title, (&puzzle.Puzzle{Date: date, Title: title}).FileName(puzzle.Puz), want)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	Property(t, func(t *rapid.T) {
		words := rapid.StringOf(rapid.RuneFrom([]rune("aé€ <&;\r\n小")))
		p := tiny()
		p.ID, p.URL, p.Date = "abc", "http://site.test/crosswords/abc", Must(puzzle.ParseDate("2026-11-20"))
		p.Title, p.Notes, p.Down[1].Text = words.Draw(t, "title"), words.Draw(t, "notes"), words.Draw(t, "clue")
		p.Rows[0][1] = rapid.SampledFrom([]string{"N", "Ñ", "Ю", "#", ":", "A;B", "ÖL", "-"}).Draw(t, "cell")
		if rapid.Bool().Draw(t, "alternates") {
			p.Alternates = []map[int]string{{2: "X"}}
		}
		for _, format := range []puzzle.Format{p.BestFormat(), puzzle.IPuz, puzzle.JSON} {
			if got := Must(puzzle.Decode(Must(p.Encode(format)))); !reflect.DeepEqual(got, p) {
				t.Fatalf("%s read back as %+v", format, got)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, format := range []puzzle.Format{puzzle.Puz, puzzle.IPuz, puzzle.JSON} {
		f.Add(Must(tiny().Encode(format)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := puzzle.Decode(file)
		if err != nil {
			return
		}
		OK(t, p.Validate())
		Equal(t, "rows", len(p.Cells()), p.Height)
		Equal(t, "a name with no folder", filepath.Dir(p.FileName(puzzle.Puz)), ".")
	})
}
