package scraper_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

var recordedMonths = []string{"2020-04", "2026-10", "2026-11", "2026-12"}

func recordedClient(site http.Handler) *scraper.Client {
	return clientOf(site, scraper.Config{Pace: scraper.NoPace, Now: NewClock(RecordedAt).Now})
}

func trueListing(t *testing.T, name string) []scraper.Entry {
	return Decode[[]scraper.Entry](Recorded(t, "crosshare/expected/month-"+name+".json"))
}

func recordedEntries(t *testing.T) []scraper.Entry {
	var entries []scraper.Entry
	for _, month := range recordedMonths {
		entries = append(entries, trueListing(t, month)...)
	}
	// The last is scheduled for the day after the recording.
	return append(entries, trueListing(t, "2026-12.on-16th")[0])
}

func TestRecordedListings(t *testing.T) {
	t.Parallel()
	client := recordedClient(Replay(t))
	for _, month := range recordedMonths {
		listing := Must(client.Listing(t.Context(), Must(scraper.ParseMonth(month))))
		Equal(t, "drift", listing.Drift, nil)
		for i, entry := range listing.Entries {
			Contains(t, entry.URL, "http://site.test/crosswords/"+entry.ID)
			listing.Entries[i].URL = ""
		}
		Equal(t, month, listing.Entries, trueListing(t, month))
	}
}

func TestRecordedCards(t *testing.T) {
	t.Parallel()
	page := string(Recorded(t, "crosshare/responses/month-2026-10.html"))
	page = strings.Replace(page, `<script id="__NEXT_DATA__"`, `<script id="gone"`, 1)
	client := recordedClient(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(page))
	}))
	listing := Must(client.Listing(t.Context(), Must(scraper.ParseMonth("2026-10"))))
	want := trueListing(t, "2026-10")
	Equal(t, "entries", len(listing.Entries), len(want))
	for i, got := range listing.Entries {
		Equal(t, "date and id", got.Date.String()+got.ID, want[i].Date.String()+want[i].ID)
		if day := got.Date.Day; day != 24 && day != 26 { // a card drops tags and carriage returns
			Equal(t, "title and author", got.Title+got.Author, want[i].Title+want[i].Author)
		}
	}
}

// truth is a puzzle as the recordings describe it.
type truth struct {
	ID, Title, Author, Notes, Date string
	Width, Height                  int
	Rows                           [][]string
	Across, Down                   map[int]string
	Circled, Shaded, Hidden        []int
	Alternates                     []map[int]string
	Bars                           struct {
		Right []int `json:"right_of"`
		Below []int
	}
}

func describe(p *puzzle.Puzzle) truth {
	texts := func(clues []puzzle.Clue) map[int]string {
		byNumber := map[int]string{}
		for _, clue := range clues {
			byNumber[clue.Number] = clue.Text
		}
		return byNumber
	}
	got := truth{
		ID:         p.ID,
		Title:      p.Title,
		Author:     p.Author,
		Notes:      p.Notes,
		Date:       p.Date.String(),
		Width:      p.Width,
		Height:     p.Height,
		Rows:       p.Rows,
		Across:     texts(p.Across),
		Down:       texts(p.Down),
		Circled:    p.Circled,
		Shaded:     p.Shaded,
		Hidden:     p.Hidden,
		Alternates: p.Alternates,
	}
	got.Bars.Right = p.Bars.Right
	got.Bars.Below = p.Bars.Below
	return got
}

func truthOf(t *testing.T, id string) truth {
	want := Decode[truth](Recorded(t, "crosshare/expected/"+id+".json"))
	for _, cells := range []*[]int{&want.Circled, &want.Shaded, &want.Hidden, &want.Bars.Right, &want.Bars.Below} {
		if len(*cells) == 0 {
			*cells = nil
		}
	}
	return want
}

func TestRecordedPuzzles(t *testing.T) {
	t.Parallel()
	client := recordedClient(Replay(t))
	exact := 0
	for _, entry := range recordedEntries(t) {
		p, err := client.Puzzle(t.Context(), entry)
		if errors.Is(err, scraper.Withheld) {
			continue
		}
		OK(t, err)
		exact++
		Equal(t, entry.Date.String(), describe(p), truthOf(t, entry.ID))
		for _, format := range []puzzle.Format{p.BestFormat(), puzzle.IPuz, puzzle.JSON} {
			Equal(t, entry.Date.String()+" as "+string(format), Must(puzzle.Decode(Must(p.Encode(format)))), p)
		}
	}
	Equal(t, "puzzles", exact, 76)
}

func TestRecordedExports(t *testing.T) {
	t.Parallel()
	replay := Replay(t)
	client := recordedClient(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/api/") {
			replay.ServeHTTP(w, r)
		}
	}))
	failures := map[string]miniwatch.Kind{}
	for _, entry := range recordedEntries(t) {
		p, err := client.Puzzle(t.Context(), entry)
		if err != nil {
			failures[entry.Date.String()] = miniwatch.KindOf(err)
			continue
		}
		Equal(t, "lossy", p.Lossy, true)
		Equal(t, entry.Date.String(), p.Rows, truthOf(t, entry.ID).Rows)
	}
	Equal(t, "failures", failures, map[string]miniwatch.Kind{
		"2026-10-12": scraper.Markup, // the export refuses a barred grid, so the page's failure stands
		"2026-10-13": scraper.Corrupt,
		"2026-10-14": scraper.Withheld,
		"2026-10-20": scraper.Corrupt,
		"2026-10-21": scraper.Corrupt,
	})
}

func TestPublicPuzFiles(t *testing.T) {
	t.Parallel()
	type sample struct {
		truth
		Error  string
		Locked bool
	}
	for name, want := range Decode[map[string]sample](Recorded(t, "puz-samples/expected.json")) {
		p, err := puzzle.Decode(Recorded(t, "puz-samples/"+name))
		if want.Error != "" {
			Equal(t, name+" is corrupt", errors.Is(err, puzzle.ErrCorrupt), true)
			continue
		}
		OK(t, err)
		got := describe(p)
		if want.Locked {
			Equal(t, "scrambled letters", strings.Trim(strings.Join(p.Rows[0], ""), "."), "")
			got.Rows = nil
		}
		if len(want.Circled) == 0 {
			want.Circled = nil
		}
		Equal(t, name, got, want.truth)
	}
}

func TestRecordedPagesGiveTheirDates(t *testing.T) {
	t.Parallel()
	client := recordedClient(Replay(t))
	for _, entry := range trueListing(t, "2020-04") {
		ref := Must(client.ParseRef("https://crosshare.org/embed/" + entry.ID + "/aUser"))
		Equal(t, entry.ID, Must(client.Get(t.Context(), ref)).Date, entry.Date)
	}
}
