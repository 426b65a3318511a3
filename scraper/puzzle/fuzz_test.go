package puzzle_test

import (
	"errors"
	"path/filepath"
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// checkDecode holds for any bytes.
func checkDecode(t *testing.T, file []byte) *puzzle.Puzzle {
	t.Helper()
	p, err := puzzle.Decode(file)
	if err != nil {
		if errors.Is(err, puzzle.ErrCorrupt) == errors.Is(err, puzzle.ErrUnsupported) {
			t.Fatalf("want an error of one kind, got %v", err)
		}
		return nil
	}
	OK(t, p.Validate())
	Equal(t, "rows", len(p.Cells()), p.Height)
	Equal(t, "a name with no folder", filepath.Dir(p.FileName(puzzle.Puz)), ".")
	if p.Judge() == puzzle.Clean {
		Equal(t, "a clean solve's missing solution", p.NoSolution, "")
	}
	return p
}

func FuzzDecode(f *testing.F) {
	for _, format := range allFormats {
		f.Add(Must(tiny().Encode(format)))
		f.Add(Must(styledTiny().Encode(format)))
		f.Add(Must(square(2).Encode(format)))
	}
	f.Add([]byte("ipuz(" + plainIPuz + ")"))
	f.Fuzz(func(t *testing.T, file []byte) { checkDecode(t, file) })
}

// FuzzIPuz starts from each form of ipuz that the tests know.
func FuzzIPuz(f *testing.F) {
	for _, table := range []map[string]string{richIPuz, varietyIPuz, damagedIPuz} {
		for fields := range table {
			f.Add(ipuzWith(fields))
		}
	}
	for _, fields := range sameIPuz {
		f.Add(ipuzWith(fields))
	}
	for _, clues := range linkedIPuz {
		f.Add(ipuzWith(withAcross(clues)))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		p := checkDecode(t, file)
		if p == nil || p.NoSolution != "" {
			return
		}
		again, err := puzzle.Decode(Must(p.Encode(puzzle.IPuz)))
		OK(t, err)
		Equal(t, "outcome", again.Judge(), p.Judge())
	})
}

// FuzzPuz gives each file sound checksums, so that the fuzzer gets past them.
func FuzzPuz(f *testing.F) {
	f.Add("CAT.", "cA-.", "Caf\xe9 ||pet||", "GEXT", "\x40\x10\x80\x00", "LTIM", "91,1")
	f.Add("ST", "ST", "Café", "GRBS", "\x02\x00", "RTBL", " 1:STAR;")
	f.Add("ST", "S-", "A", "RUSR", "STAR\x00\x00", "MKUP", `{"clues":{"0":[{"text":"A","link":"http://a"}]}}`)
	f.Add("ST", "SX", "A", "ALTS", `[{"1":"X"}]`, "LTIM", "")
	f.Fuzz(func(t *testing.T, solution, fill, clue, name1, data1, name2, data2 string) {
		sections := []section{{name: name1, data: data1}, {name: name2, data: data2}}
		checkDecode(t, otherPuz{solution: solution, fill: fill, clue: clue, sections: sections}.bytes())
	})
}

func FuzzClueHTML(f *testing.F) {
	f.Add(`<p><i>a</i><br/>||<a href="http://a">b</a>|| &amp; <grin> <img alt=c> |`)
	f.Add(`||a <span>||`)
	f.Fuzz(func(t *testing.T, html string) {
		p := readIPuz(withAcross(`[1, ` + quoted(html) + `], [4, ""], [5, ""]`))
		for _, format := range []puzzle.Format{p.BestFormat(), puzzle.IPuz} {
			Equal(t, string(format), readBack(p, format).Across[0], p.Across[0])
		}
	})
}
