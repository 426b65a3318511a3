package scraper_test

import (
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
)

const smallID = "aMadeUpPuzzle0000000"

// smallPuzzle is the data of a puzzle with one answer, without the closing brace.
const smallPuzzle = `{"id":"` + smallID + `","title":"Small","authorName":"Setter","size":{"rows":1,"cols":2},
	"grid":["QZ","XJ"],"clues":[{"num":1,"dir":0,"clue":"Secret clue"}],
	"clueHasts":[{"type":"root","children":[{"type":"text","value":"Secret clue"}]}]`

// smallPage returns the page of smallPuzzle, with fields added or replaced.
func smallPage(fields string) []byte {
	data := `{"props":{"pageProps":{"puzzle":` + smallPuzzle + fields + `}}}}`
	return []byte(`<p>Secret clue</p><script id="__NEXT_DATA__" type="application/json">` + data + `</script>`)
}

func TestPageGivesItsDate(t *testing.T) {
	t.Parallel()
	for fields, want := range map[string]string{
		`,"dailyMiniDate":"10/2/2026"`:  "2026-10-02",
		`,"dailyMiniDate":"1/22/2026"`:  "2026-01-22",
		`,"dailyMiniDate":"22/10/2026"`: "",
		`,"dailyMiniDate":1790000000`:   "",
		`,"dailyMiniDate":null`:         "",
		``:                              "",
	} {
		p := Must(scraper.ParsePuzzlePage(smallPage(fields), smallID))
		Equal(t, fields, p.Date.String(), want)
	}
}
