package scraper_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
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

// withTree returns the field that renders the one clue as the given nodes.
func withTree(nodes ...string) string {
	return `,"clueHasts":[{"type":"root","children":[` + element("p", "", nodes...) + `]}]`
}

func element(tag, properties string, children ...string) string {
	const form = `{"type":"element","tagName":%q,"properties":{%s},"children":[%s]}`
	return fmt.Sprintf(form, tag, properties, strings.Join(children, ","))
}

func textNode(value string) string { return fmt.Sprintf(`{"type":"text","value":%q}`, value) }

func TestPageKeepsMarkup(t *testing.T) {
	t.Parallel()
	word := textNode("word")
	for node, want := range map[string]puzzle.Style{
		element("em", "", word):                                  {Italic: true},
		element("strong", "", element("del", "", word)):          {Bold: true, Strike: true},
		element("code", "", word):                                {Code: true},
		element("span", `"className":"spoiler"`, word):           {Spoiler: true},
		element("span", `"className":["x","spoiler"]`, word):     {Spoiler: true},
		element("span", `"className":"clueref"`, word):           {},
		element("a", `"href":"https://site.test/a"`, word):       {Link: "https://site.test/a"},
		element("a", `"href":"/name"`, word):                     {Link: "https://crosshare.org/name"},
		element("a", `"href":"javascript:alert(1)"`, word):       {},
		element("a", `"href":"#note"`, word):                     {},
		element("img", `"alt":"word","src":"http://site.test/"`): {Link: "http://site.test/"},

		element("img", `"alt":"word","src":"http://site.test/","className":"twemoji"`): {},
	} {
		notes := `,"constructorNotes":` + node
		p := Must(scraper.ParsePuzzlePage(smallPage(withTree(node)+notes), smallID))
		spans := []puzzle.Span{{Text: "word", Style: want}}
		Equal(t, node, p.Across[0].Spans(), spans)
		Equal(t, "notes", p.NotesSpans(), spans)
		Equal(t, "text", p.Across[0].Text, "word")
		Equal(t, "has markup", p.Across[0].Markup != nil, want != puzzle.Style{})
	}
}

func TestLiteralClueHidesNothing(t *testing.T) {
	t.Parallel()
	tree := withTree(element("span", `"className":"spoiler"`, textNode("x")))
	p := Must(scraper.ParsePuzzlePage(smallPage(tree+`,"clues":[{"num":1,"clue":"!# ||x||"}]`), smallID))
	for _, format := range []puzzle.Format{puzzle.Puz, puzzle.IPuz} {
		got := Must(puzzle.Decode(Must(p.Encode(format))))
		Equal(t, string(format), got.Across[0].Spans(), []puzzle.Span{{Text: "||x||"}})
	}
}

func TestPageErrorsSayWhereAndQuoteNothing(t *testing.T) {
	t.Parallel()
	pages := map[string]string{}
	for _, key := range []string{"puzzle", "id", "title", "authorName", "rows", "grid", "clues", "clueHasts"} {
		renamed := strings.Replace(string(smallPage("")), `"`+key+`"`, `"renamed"`, 1)
		pages[renamed] = "." + key + ", found"
	}
	for fields, want := range map[string]string{
		`,"grid":"QZXJ"`:                       "grid",
		`,"grid":[QZ]`:                         "JSON",
		`,"grid":["QZ"]`:                       "2×1 cells in puzzle.grid, found 1",
		`,"grid":["QZ",""]`:                    "row 1",
		`,"clues":[{"num":9876.5}]`:            "clues",
		`,"clues":[{"num":2,"clue":"!#Q"}]`:    "a clue for 1 across",
		`,"cellStyles":{"circle":["QZ"]}`:      `cellStyles["circle"]`,
		`,"hidden":[9876]`:                     "hidden cells",
		`,"alternateSolutions":[[["QZ","Q"]]]`: "alternateSolutions",
	} {
		pages[string(smallPage(fields))] = want
	}
	pages[strings.Replace(string(smallPage("")), "__NEXT_DATA__", "gone", 1)] = "__NEXT_DATA__"

	for page, want := range pages {
		_, err := scraper.ParsePuzzlePage([]byte(page), smallID)
		Fails(t, err, want)
		Equal(t, "kind", miniwatch.KindOf(err), scraper.Markup)
		for _, content := range []string{"Q", "Secret", "9876"} {
			if strings.Contains(err.Error(), content) {
				t.Errorf("the error quotes %s: %v", content, err)
			}
		}
	}
}

func TestExportHidesSpoilersAndDropsItsCredit(t *testing.T) {
	t.Parallel()
	typed := &puzzle.Puzzle{Width: 2, Height: 1, Rows: [][]string{{"A", "B"}}}
	OK(t, typed.SetClues(map[int]string{1: "Ends in ||tears||"}, nil))
	typed.Notes = "Theme: ||birds|| - Created on crosshare.org"
	file := Must(typed.Encode(puzzle.Puz))
	file, _, _ = bytes.Cut(file, []byte("MKUP")) // Crosshare writes only the marks

	p := Must(scraper.ParseExport(file, scraper.Entry{ID: smallID}))
	spoiler := puzzle.Style{Spoiler: true}
	Equal(t, "clue", p.Across[0].Spans(), []puzzle.Span{{Text: "Ends in "}, {Text: "tears", Style: spoiler}})
	Equal(t, "notes", p.NotesSpans(), []puzzle.Span{{Text: "Theme: "}, {Text: "birds", Style: spoiler}})
}

func FuzzPuzzlePage(f *testing.F) {
	link := element("a", `"href":"/name"`, element("span", `"className":"spoiler"`, textNode("a")))
	f.Add(withTree(link, textNode("b")) + `,"constructorNotes":` + link)
	f.Add(`,"dailyMiniDate":"1/2/2026","cellStyles":{"#fff":[0]},"alternateSolutions":[[[0,"A"]]]`)
	f.Fuzz(func(t *testing.T, fields string) {
		p, err := scraper.ParsePuzzlePage(smallPage(fields), smallID)
		if err == nil {
			OK(t, p.Validate())
		}
	})
}
