package puzzle_test

import (
	"strings"
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var (
	italic  = puzzle.Style{Italic: true}
	spoiler = puzzle.Style{Spoiler: true}
)

func styledTiny() *puzzle.Puzzle {
	p := asciiTiny()
	p.Author = "Ann & <Bob>"
	p.Copyright = "© Ann & <Bob>"
	p.Across[0].SetSpans([]puzzle.Span{
		{Text: "Leaning", Style: italic},
		{Text: ", 1 < 2\n"},
		{Text: "gone", Style: puzzle.Style{Strike: true, Link: "https://site.test/?a&b"}},
	})
	p.Across[1].SetSpans([]puzzle.Span{{Text: "It ends in "}, {Text: "a surprise", Style: spoiler}})
	p.SetNotesSpans([]puzzle.Span{{Text: "Mind", Style: puzzle.Style{Bold: true}}, {Text: " & go"}})
	return p
}

func TestMarkupInIPuz(t *testing.T) {
	t.Parallel()
	type file struct {
		Author, Copyright, Intro, Notes string
		Clues                           struct{ Across [][2]any }
	}
	got := Decode[file](Must(styledTiny().Encode(puzzle.IPuz)))
	Equal(t, "author", got.Author, "Ann &amp; &lt;Bob&gt;")
	Equal(t, "copyright", got.Copyright, "© Ann & <Bob>")
	Equal(t, "intro", got.Intro, "<b>Mind</b> &amp; go")
	Equal(t, "notes", got.Notes, got.Intro)
	Equal(t, "clues", got.Clues.Across, [][2]any{
		{1.0, "<i>Leaning</i>, 1 &lt; 2<br>\n<a href=\"https://site.test/?a&amp;b\"><s>gone</s></a>"},
		{3.0, "It ends in ||a surprise||"},
	})
}

func TestMarkupInPuz(t *testing.T) {
	t.Parallel()
	file := string(Must(styledTiny().Encode(puzzle.Puz)))
	Contains(t, file, "\x00Leaning, 1 < 2\ngone\x00", "\x00It ends in ||a surprise||\x00", "\x00Mind & go\x00")
	Equal(t, "read back", Must(puzzle.Decode([]byte(file))), styledTiny())

	// An app that drops our section on saving loses the emphasis, but not the spoiler.
	saved, _, _ := strings.Cut(file, "MKUP")
	p := Must(puzzle.Decode([]byte(saved)))
	Equal(t, "emphasis", p.Across[0].Markup, nil)
	Equal(t, "spoiler", p.Across[1], styledTiny().Across[1])
}

func TestMarkupOfAnEditedClueIsPassedOver(t *testing.T) {
	t.Parallel()
	kept := section{name: "MKUP", data: `{"clues":{"0":[{"text":"Before","italic":true}]}}`}
	file := otherPuz{solution: "AB", fill: "--", clue: "After", sections: []section{kept}}
	Equal(t, "edited in the file", Must(puzzle.Decode(file.bytes())).Across[0].Spans(), []puzzle.Span{{Text: "After"}})

	p := styledTiny()
	p.Across[0].Text = "After"
	Equal(t, "edited in the model", readBack(p, puzzle.IPuz).Across[0].Spans(), []puzzle.Span{{Text: "After"}})
}

func TestHTMLAsOtherProgramsWriteIt(t *testing.T) {
	t.Parallel()
	link := puzzle.Style{Link: "HTTP://site.test/?a&b"}
	for source, want := range map[string][]puzzle.Span{
		"<I>Felix</I>, &quot;cat&#34;": {{Text: "Felix", Style: italic}, {Text: `, "cat"`}},
		"<em>a<strong>b</em>c": {
			{Text: "a", Style: italic}, {Text: "b", Style: puzzle.Style{Italic: true, Bold: true}}, {Text: "c"},
		},
		"H<sub>2</sub>O": {{Text: "H"}, {Text: "2", Style: puzzle.Style{Sub: true}}, {Text: "O"}},
		"<a href='HTTP://site.test/?a&amp;b'>go</a>": {{Text: "go", Style: link}},
		"||<i>a</i> b|| c": {
			{Text: "a", Style: puzzle.Style{Italic: true, Spoiler: true}}, {Text: " b", Style: spoiler}, {Text: " c"},
		},
		"x || ||y||": {{Text: "x || "}, {Text: "y", Style: spoiler}},
	} {
		Equal(t, source, clueOf(source).Spans(), want)
	}

	for source, want := range map[string]string{
		"One<br>Two<BR/>\r\nThree<br /><br>Four":      "One\nTwo\nThree\n\nFour",
		"<p>One</p>\n<p>Two</p>":                      "One\nTwo",
		`<span class="x"><small>Small</small></span>`: "Small",
		`<img src="a.png" alt="Cat"> <img src="b">`:   "Cat [image]",
		`<a href="javascript:alert(1)">go</a>`:        "go",
		`<a href="//site.test">go</a>`:                "go",
		"R&D, 1 < 2 > 0, <grin>, x<y":                 "R&D, 1 < 2 > 0, <grin>, x<y",
		"<script>a<br>b</script>":                     "<script>a\nb</script>",
		"a || b || c, |||| and ||open":                "a || b || c, |||| and ||open",
	} {
		clue := clueOf(source)
		Equal(t, source, clue.Text, want)
		Equal(t, source+": markup", clue.Markup, nil)
	}
}

func clueOf(html string) puzzle.Clue {
	return readIPuz(withAcross(`[1, ` + quoted(html) + `]`)).Across[0]
}

func TestAStoredLinkMustBeToTheWeb(t *testing.T) {
	t.Parallel()
	file := strings.Replace(string(Must(styledTiny().Encode(puzzle.JSON))), "https://", "javascript://", 1)
	_, err := puzzle.Decode([]byte(file))
	Fails(t, err, "http or https links in clue 1")
}
