package contract_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func ExampleRead() {
	app, err := contract.Read(strings.NewReader(`
name: Minis
features:
  - name: daily puzzle
    needs: today
listing:
  path: /dailyminis/{year}/{month}
  script:
    has: [__NEXT_DATA__]
  entries: props.pageProps.puzzles
  day:
    at: entry[0]
    as: integer
    from: 1
  id:
    at: entry[1].id
puz:
  path: /api/puz/{id}
  text: utf-8
`))
	if err != nil {
		log.Fatal(err)
	}
	listing, err := app.ReadListing([]byte(`<script id="__NEXT_DATA__">
		{"props": {"pageProps": {"puzzles": [[2, {"id": "b"}], ["1", {"id": "a"}]]}}}</script>`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(listing.Entries[0].Day, listing.Entries[0].ID)
	fmt.Println(listing.Skipped[0])
	// Output:
	// 2 b
	// expected an integer at entry[0], found a string
}

func read(file string) (*contract.Contract, error) { return contract.Read(strings.NewReader(file)) }

// with returns Crosscue's contract with one text replaced.
func with(old, replacement string) string {
	return strings.Replace(contract.Crosscue().String(), old, replacement, 1)
}

func fromStandIn(p fixtures.Puzzle, path string) []byte {
	site := fixtures.NewCrosshare(NewClock(RecordedAt).Now)
	site.Publish(Time(RecordedAt), p)
	req := httptest.NewRequest(http.MethodGet, path, nil)
	req.Header.Set("User-Agent", "test")
	answer := httptest.NewRecorder()
	site.ServeHTTP(answer, req)
	return Must(io.ReadAll(answer.Body))
}

var twoRebuses = fixtures.Puzzle{ID: "id", Title: "Café", Author: "A", Grid: []string{"STAR T", "MOON A"}}

func samplePuz() []byte     { return fromStandIn(twoRebuses, "/api/puz/id") }
func sampleListing() []byte { return fromStandIn(twoRebuses, "/dailyminis/2026/12") }

func TestReadTakesAFileAsPeopleSaveIt(t *testing.T) {
	t.Parallel()
	file := contract.Crosscue().String()
	want := Must(contract.Crosscue().ReadListing(sampleListing()))
	for name, saved := range map[string]string{
		"a byte order mark": "\ufeff" + file,
		"CRLF":              strings.ReplaceAll(file, "\n", "\r\n"),
		"UTF-16":            Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)),
		"a document mark":   "---\n" + file,
		"a word's case":     with("as: integer", "as: Integer OR digits"),
		"a quoted number":   with("from: 1", `from: "1"`),
	} {
		app, err := read(saved)
		OK(t, err)
		Equal(t, name, Must(app.ReadListing(sampleListing())), want)
	}
}

func TestReadTakesJSON(t *testing.T) {
	t.Parallel()
	app := Must(read(`{"name": "A", "features": [{"name": "all", "needs": "today and past"}],
	"listing": {"path": "/{year}-{mm}/{month0}", "entries": "days",
		"day": {"at": "entry.d", "as": "date", "from": 1}, "id": {"at": "entry.id"}},
	"puz": {"path": "/p?id={id}", "text": "latin-1"}}`))
	Equal(t, "features", app.Features(contract.Past), []string{"all"})
	Equal(t, "listing", app.PastListingPath(2026, time.March), "/2026-03/2")
	Equal(t, ".puz", app.PuzPath("a/b"), "/p?id=a%2Fb")
	listing := Must(app.ReadListing([]byte(`{"days":[{"d":"3/9/2026","id":"old","id":"x"}]}`)))
	Equal(t, "entries", listing.Entries, []contract.Entry{{Day: 9, ID: "x"}})
}

func TestReadRefuses(t *testing.T) {
	t.Parallel()
	good := contract.Crosscue().String()
	for says, file := range map[string]string{
		"it is empty":                      "# nothing\n",
		"over 64 KiB":                      good + strings.Repeat("#", contract.MaxSize),
		"found a second":                   good + "---\n" + good,
		`line 3: the key "Name" is not`:    with("name: Crosscue", "Name: Crosscue"),
		`the key "inorder" is not known`:   with("inOrder", "inorder"),
		"already defined":                  good + "name: Other\n",
		"a value is missing":               with("minSide: 2", "minSide:"),
		"expected true or false":           with("inOrder: true", "inOrder: maybe"),
		"expected a list":                  with("refuses:\n    - scrambled\n    - hidden cells", "refuses: scrambled"),
		"expected keys":                    with("id:\n    at: entry[1].id", "id: entry[1].id"),
		`whole number, found "2.5"`:        with("minSide: 2", "minSide: 2.5"),
		`whole number, found "5,242,880"`:  with("5242880", "5,242,880"),
		`"digits" or "date", found "int"`:  with("as: integer", "as: int"),
		`found "hidden"`:                   with("hidden cells", "hidden"),
		`found "tomorrow"`:                 with("needs: past", "needs: tomorrow"),
		"expected a path such as":          with("entry[1].id", "entry[1]..id"),
		`must begin with "entry"`:          with("entry[1].id", "item[1].id"),
		"name is missing":                  with("name: Crosscue", ""),
		"name must be at most":             with("name: Crosscue", `name: "@everyone"`),
		"listed twice":                     with("Past puzzles", "daily download"),
		"does not say what it needs":       with("needs: past", ""),
		"listing.entries is missing":       with("entries: props.pageProps.puzzles", ""),
		"from must be 0 or 1":              with("from: 1", "from: 2"),
		"listing.path must begin with /":   with("/dailyminis/", "https://other.test/"),
		"may hold {year}":                  with("{month}", "{mon}"),
		"puz.path must begin with / and":   with("{id}", "id"),
		"puz.text is missing":              with("text: utf-8 or latin-1", ""),
		"puz.maxSide is less than":         with("minSide: 2", "minSide: 2\n  maxSide: 1"),
		"an empty text, which any tag has": with(`id="__NEXT_DATA__"`, `""`),
	} {
		_, err := read(file)
		Fails(t, err, says, "`miniwatch contract`")
		Equal(t, says, miniwatch.KindOf(err), miniwatch.Invalid)
	}
}

func TestReadPuz(t *testing.T) {
	t.Parallel()
	open := func(old, replacement string) (*contract.Puzzle, error) {
		return Must(read(with(old, replacement))).ReadPuz(samplePuz())
	}
	crosscue := Must(contract.Crosscue().ReadPuz(samplePuz()))
	Equal(t, "title", crosscue.Title, "Café")
	Equal(t, "Crosscue's cells", crosscue.Cells, []string{"MOON", "T", "MOON", "A"})
	Equal(t, "the format's", Must(open("byte or byte-1", "byte-1")).Cells, []string{"STAR", "T", "MOON", "A"})
	Equal(t, "with no rebus", Must(open("rebusKey:", "#")).Cells, []string{"S", "T", "M", "A"})
	Equal(t, "in Latin-1", Must(open("utf-8 or latin-1", "latin-1")).Title, "CafÃ©")

	_, err := open("minSide: 2", "maxSide: 1")
	sides, _ := errors.AsType[*contract.SidesError](err)
	Equal(t, "sides", sides, &contract.SidesError{Width: 2, Height: 2})

	strict := Must(read(with("- scrambled", "- damaged")))
	file := samplePuz()
	Must(strict.ReadPuz(file))
	file[0]++
	_, err = strict.ReadPuz(file)
	Fails(t, err, "checksum")
}

func TestNilAndZeroValues(t *testing.T) {
	t.Parallel()
	for _, app := range []*contract.Contract{nil, {}} {
		Equal(t, "texts", app.Name()+app.String()+app.PuzPath("id")+app.PastListingPath(2026, time.May), "")
		Equal(t, "features", app.Features(contract.Today), nil)
		_, err := app.ReadListing(sampleListing())
		Fails(t, err, "empty")
		_, err = app.ReadPuz(nil)
		Fails(t, err, "signature")
	}
	_, err := contract.Read(nil)
	Equal(t, "kind", miniwatch.KindOf(err), miniwatch.Usage)
}

func expectKind(t *testing.T, err error, kind miniwatch.Kind) {
	if err != nil {
		Equal(t, "kind", miniwatch.KindOf(err), kind)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(contract.Crosscue().String())
	listing := sampleListing()
	puz := samplePuz()
	f.Fuzz(func(t *testing.T, file string) {
		app, err := read(file)
		expectKind(t, err, miniwatch.Invalid)
		_, err = app.ReadListing(listing)
		expectKind(t, err, miniwatch.AppBroken)
		_, err = app.ReadPuz(puz)
		expectKind(t, err, miniwatch.AppBroken)
	})
}

func FuzzResponses(f *testing.F) {
	f.Add(sampleListing())
	f.Add(samplePuz())
	f.Fuzz(func(t *testing.T, response []byte) {
		_, err := contract.Crosscue().ReadListing(response)
		expectKind(t, err, miniwatch.AppBroken)
		p, err := contract.Crosscue().ReadPuz(response)
		expectKind(t, err, miniwatch.AppBroken)
		if err == nil {
			Equal(t, "cells", len(p.Cells), p.Width*p.Height)
		}
	})
}
