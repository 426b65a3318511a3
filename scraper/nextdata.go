package scraper

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/miniwatch/miniwatch/internal/text"
)

const nextDataSelector = "script#__NEXT_DATA__"

var nextData = goquery.Single(nextDataSelector)

func parseHTML(page []byte) (*goquery.Document, error) {
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(withoutIcons(page)))
	if err != nil {
		return nil, fmt.Errorf("expected an HTML page, found: %w", err)
	}
	return doc, nil
}

// withoutIcons drops the inline SVG, which is half the cost of parsing a page,
// and would crowd the cards out of a report.
func withoutIcons(page []byte) []byte {
	kept := make([]byte, 0, len(page))
	for {
		before, icon, _ := bytes.Cut(page, []byte("<svg"))
		_, after, closed := bytes.Cut(icon, []byte("</svg>"))
		if !closed || bytes.Contains(before, []byte("__NEXT_DATA__")) { // data is never touched
			return append(kept, page...)
		}
		kept, page = append(kept, before...), after
	}
}

// pageProps decodes the data that Next.js leaves in each page.
func pageProps[T any](doc *goquery.Document) (T, error) {
	var data struct {
		Props struct {
			PageProps T `json:"pageProps"`
		} `json:"props"`
	}
	script := doc.FindMatcher(nextData)
	if script.Length() == 0 {
		return data.Props.PageProps, fmt.Errorf("expected %s, found none in %s", nextDataSelector, describePage(doc))
	}
	if err := json.Unmarshal([]byte(script.Text()), &data); err != nil {
		return data.Props.PageProps, fmt.Errorf("expected the known JSON in %s, found: %w", nextDataSelector, err)
	}
	return data.Props.PageProps, nil
}

// summary is what a listing and a puzzle's page both say of a puzzle.
type summary struct {
	ID         string  `json:"id"`
	Title      *string `json:"title"`
	AuthorName *string `json:"authorName"`
	Guest      string  `json:"guestConstructor"`
	Size       struct {
		Rows int `json:"rows"`
		Cols int `json:"cols"`
	} `json:"size"`
}

type profile struct {
	Name string `json:"n"`
}

func (s summary) complete() bool {
	return idPattern.MatchString(s.ID) && s.Title != nil && s.AuthorName != nil && s.Size.Rows > 0 && s.Size.Cols > 0
}

func (s summary) author(p profile) string { return cmp.Or(s.Guest, p.Name, *s.AuthorName) }

// The rest describes what was found, for whoever must mend the parser from a report.

func excerpt(source []byte) string {
	return text.Clip(text.Line(string(source[:min(len(source), 4000)])), 700)
}

func describePage(doc *goquery.Document) string {
	return fmt.Sprintf("a page titled %.80q with %d scripts and %d puzzle links, whose text begins %.160q",
		doc.Find("title").First().Text(), doc.Find("script").Length(), doc.Find(`a[href*="/crosswords/"]`).Length(),
		strings.Join(strings.Fields(text.Clip(doc.Find("body").Text(), 1000)), " "))
}

func describeLink(doc *goquery.Document) string {
	markup, _ := goquery.OuterHtml(doc.FindMatcher(cardLink).Parent())
	return cmp.Or(excerpt([]byte(markup)), "nothing")
}

func describeProps(doc *goquery.Document) string {
	props, _ := pageProps[map[string]json.RawMessage](doc)
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(props)) {
		fields = append(fields, name+": "+text.Clip(string(props[name]), 200))
	}
	return excerpt([]byte("{" + strings.Join(fields, ", ") + "}"))
}
