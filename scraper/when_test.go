package scraper

import (
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// It is still the 15th in UTC.
var parser = Must(New(Config{BaseURL: "http://site.test", Now: NewClock("2026-12-16T01:00:00+09:00").Now}))

const someID = "aB3dE6gH9jK2mN5pQ8sT"

func TestParseRefReadsDates(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{
		"2026-11-20", "2026/11/20", "20261120", "11/20/2026", "20/11/2026", "20.11.2026", " 2026-11-20\r\n",
		"Nov 20 2026", "20 november 2026", "NOV. 20, 2026", "20-Nov-2026", "Friday, November 20th, 2026",
	} {
		Equal(t, typed, Must(parser.ParseRef(typed)).Date.String(), "2026-11-20")
	}
	for typed, want := range map[string]string{
		"Today":     "2026-12-15",
		"yesterday": "2026-12-14",
		"5/5/2026":  "2026-05-05",
	} {
		Equal(t, typed, Must(parser.ParseRef(typed)).Date.String(), want)
	}
}

func TestParseRefReadsIDsAndLinks(t *testing.T) {
	t.Parallel()
	const page = "http://site.test/crosswords/" + someID
	for typed, want := range map[string]Ref{
		"":       {},
		"newest": {},
		someID:   {ID: someID},

		"https://crosshare.org/es/crosswords/" + someID + "/a-slug?x=1#y":  {ID: someID, URL: page + "/a-slug"},
		"www.crosshare.org/crosswords/" + someID + "/":                     {ID: someID, URL: page},
		"https://crosshare.org/embed/" + someID + "/aUser?color-mode=dark": {ID: someID},
		"crosshare.org/fr/embed/" + someID:                                 {ID: someID},
		"http://site.test/api/puz/" + someID:                               {ID: someID},
	} {
		Equal(t, typed, Must(parser.ParseRef(typed)), want)
	}
}

func TestParseRefSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for typed, message := range map[string]string{
		"05/06/2026": "2026-05-06 or 2026-06-05",
		"5.6.2026":   "ambiguous",
		"2026-02-30": "not a real date",
		"11/20/26":   "four-digit",
		"tomorow":    "names no puzzle",
		"../../etc":  "names no puzzle",

		"https://example.org/crosswords/" + someID: "not a link to a Crosshare puzzle",
		"https://example.org/embed/" + someID:      "not a link to a Crosshare puzzle",
		"https://crosshare.org/dailyminis":         "not a link to a Crosshare puzzle",
	} {
		_, err := parser.ParseRef(typed)
		Fails(t, err, message)
	}
}

func TestParseMonth(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{"2026-03", "2026/3", "03/2026", "March 2026"} {
		Equal(t, typed, Must(ParseMonth(typed)), Month{Year: 2026, Month: time.March})
	}
	for _, typed := range []string{"2026-13", "2026", "2026-03-01", "26-03"} {
		_, err := ParseMonth(typed)
		Fails(t, err, "YYYY-MM")
	}
}

func FuzzParseRef(f *testing.F) {
	for _, seed := range []string{"2026-11-20", "20261120", "Nov 20th, 2026", "crosshare.org/crosswords/abc/d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if month, err := ParseMonth(typed); err == nil {
			Equal(t, "month again", Must(ParseMonth(month.String())), month)
		}
		ref, err := parser.ParseRef(typed)
		if err == nil && !ref.Date.IsZero() {
			Equal(t, "date again", Must(parser.ParseRef(ref.Date.String())), ref)
		}
		if ref.ID != "" {
			OK(t, checkID(ref.ID))
		}
	})
}

func FuzzPages(f *testing.F) {
	day := Time("2026-12-02T00:00:00Z")
	id := fixtures.Daily(day).ID
	site := fixtures.NewCrosshare(func() time.Time { return day })
	client := Must(New(Config{BaseURL: "http://site.test", Transport: fixtures.Network{"site.test": site}}))
	for _, path := range []string{"/dailyminis/2026/12", "/crosswords/" + id} {
		f.Add(Must(client.Fetch(f.Context(), path)))
	}
	f.Fuzz(func(t *testing.T, page []byte) {
		month := Month{Year: 2026, Month: time.December}
		listing, err := ParseListing(page, month)
		Equal(t, "an empty success", err == nil && len(listing.Entries) == 0, false)
		for i, entry := range listing.Entries {
			Equal(t, "a day of the month", entry.Date.Valid() && MonthOf(entry.Date) == month, true)
			Equal(t, "newest first", i == 0 || listing.Entries[i-1].Date.After(entry.Date), true)
		}
		if p, err := ParsePuzzlePage(page, id); err == nil {
			Must(p.Encode(p.BestFormat()))
		}
	})
}
