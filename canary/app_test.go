package canary_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
)

func expect(t *testing.T, verdict canary.Verdict, right want) {
	t.Helper()
	Equal(t, "verdict", want{run: verdict.Status, app: verdict.App.Status, features: verdict.App.Features}, right)
	if t.Failed() {
		t.Log(verdict)
	}
}

func checkSample(t *testing.T, site http.Handler, s sample) canary.Verdict {
	verdict := forCrosscue(edited(site, mustChange(t, s.edit))).Check(t.Context())
	expect(t, verdict, s.want)
	Contains(t, verdict.App.Detail, s.says)
	return verdict
}

func TestSamplesOnTheStandIn(t *testing.T) {
	t.Parallel()
	for _, s := range slices.Concat(knownSamples, madeUpSamples) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			verdict := checkSample(t, standIn(), s)
			expectNoPuzzle(t, string(Must(json.Marshal(verdict))), fixtures.Daily(Time(RecordedAt)))

			replayed := Must(forCrosscue(nil).Replay(t.Context(), verdict.Evidence))
			Equal(t, "replayed", untimed(replayed), untimed(verdict))
		})
	}
}

func TestSamplesOnTheRecordedSite(t *testing.T) {
	t.Parallel()
	site := Replay(t)
	for _, s := range slices.Concat(knownSamples, madeUpSamples[:Size(0, len(madeUpSamples))]) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			verdict := checkSample(t, site, s)

			var file bytes.Buffer
			OK(t, verdict.Evidence.Write(&file))
			replayed := Must(forCrosscue(nil).Replay(t.Context(), Must(evidence.Read(&file))))
			Equal(t, "replayed from HAR", untimed(replayed), untimed(verdict))
		})
	}
}

var notCapital = regexp.MustCompile(`[^A-Z]`)

// expectNoPuzzle fails the test if a text holds one of p's clues, or a row of its grid however spaced.
func expectNoPuzzle(t *testing.T, text string, p fixtures.Puzzle) {
	t.Helper()
	for _, clue := range slices.Concat(p.Across, p.Down) {
		if strings.Contains(text, clue) {
			t.Errorf("the clue %q is in:\n%s", clue, text)
		}
	}
	capitals := notCapital.ReplaceAllString(text, "")
	for _, row := range p.Grid {
		if answer := notCapital.ReplaceAllString(row, ""); len(answer) > 3 && strings.Contains(capitals, answer) {
			t.Errorf("the answer %s is in:\n%s", answer, text)
		}
	}
}

func TestEveryRecordedDayPassesForTheApp(t *testing.T) {
	t.Parallel()
	site := Replay(t)
	notes := map[string]string{
		"10-04": "not listed yet",
		"10-05": "several rebus answers",
		"10-06": "several rebus answers",
		"10-07": "several rebus answers",
		"10-11": "hidden cells",
		"10-12": "has bars, so the app cannot open it",
		"10-13": "has bars, which the app does not show",
		"10-14": "part of a pack",
		"10-17": "not listed yet",
		"10-20": "beyond Latin-1",
		"10-21": "beyond Latin-1",
		"10-31": "not listed yet",
	}
	var baseline *evidence.Recording
	first := Time("2026-10-01T06:17:00Z")
	for n := range Size(33, 76) {
		day := first.AddDate(0, 0, n)
		check := canary.Crosshare{Client: clientFor(site, stamp(day)), Contract: contract.Crosscue()}
		if n%2 == 1 {
			check.Baseline = baseline
		}
		verdict := check.Check(t.Context())
		baseline = verdict.Evidence

		if verdict.Status != canary.Pass || verdict.App.Status != canary.Unaffected || len(verdict.Changes) > 0 {
			t.Errorf("%s:\n%s", day, verdict)
		}
		// The recordings have no September, which is noted on each day of October.
		isAboutSeptember := func(note string) bool { return strings.HasPrefix(note, "2026-09 ") }
		own := slices.DeleteFunc(verdict.App.Notes, isAboutSeptember)
		wanted := notes[day.Format("01-02")]
		Contains(t, strings.Join(own, "\n"), wanted)
		if wanted == "" && len(own) > 0 {
			t.Errorf("%s has the notes %q", day, own)
		}
	}
}

func TestRequests(t *testing.T) {
	t.Parallel()
	paths := func(site *fixtures.Crosshare) []string {
		var paths []string
		for _, request := range site.TakeRequests() {
			paths = append(paths, request.Path)
		}
		return paths
	}
	own := []string{"/dailyminis/2026/12", todaysPage, todaysPuz}
	site := standIn()
	check := forCrosscue(site)
	var listed []string
	check.Listed = func(_ context.Context, listing *scraper.Listing) { listed = append(listed, listing.Month.String()) }

	expect(t, check.Check(t.Context()), harmless)
	Equal(t, "for an app", paths(site), append(own, "/dailyminis/2026/11"))
	Equal(t, "listed", listed, []string{"2026-12", "2026-11"})

	site.Break(fixtures.Fault{Path: "/crosswords/", Status: http.StatusTooManyRequests, Times: 1})
	expect(t, check.Check(t.Context()), unknownFails)
	Equal(t, "after a 429", paths(site), own[:2])

	check.Contract = nil
	verdict := check.Check(t.Context())
	Equal(t, "for no app", paths(site), own)
	Equal(t, "app", verdict.App, nil)
	Equal(t, "headline", verdict.Headline(), "")
}

func TestStandInChangesThatBreakOnlyTheApp(t *testing.T) {
	t.Parallel()
	for _, markup := range []fixtures.Markup{fixtures.TagReordered, fixtures.EntriesRenamed, fixtures.ExportPrefixed} {
		site := standIn()
		site.SetMarkup(markup)
		verdict := forCrosscue(site).Check(t.Context())
		Equal(t, "kind", verdict.Kind, miniwatch.AppBroken)
		Equal(t, "diagnosis", verdict.Diagnosis(), "app broken (daily download, Past puzzles, Boards eligibility)")
		Equal(t, "headline", verdict.Headline(), "Crosscue is broken: daily download, Past puzzles, Boards eligibility")
	}
}

// A monitor waits to confirm a run only if its kind is unreachable.
func TestAnOutageKeepsItsKind(t *testing.T) {
	t.Parallel()
	outage := answer(http.StatusBadGateway, "")
	for _, change := range []edit{listings(outage), lastMonth(outage), puz(outage), puz(hangUp)} {
		Equal(t, "kind", forCrosscue(edited(standIn(), change)).Check(t.Context()).Kind, miniwatch.Unreachable)
	}
}

func TestOnePuzzleIsOnlyANote(t *testing.T) {
	t.Parallel()
	puzzles := fixtures.Awkward()
	puzzles["two rebuses"] = fixtures.Puzzle{ID: "two", Title: "Two", Author: "A", Grid: []string{"STAR T", "MOON A"}}
	puzzles["one row"] = fixtures.Puzzle{ID: "row", Title: "Row", Author: "A", Grid: []string{"R O W"}}
	notes := map[string]string{
		"rebus":        "misreads",
		"two rebuses":  "several rebus answers",
		"one row":      "a 3×1 grid",
		"hidden":       "hidden cells",
		"barred":       "cannot open",
		"barred-below": "does not show",
		"cyrillic":     "beyond Latin-1",
		"pack":         "part of a pack",
	}
	for name, p := range puzzles {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			verdict := forCrosscue(withToday(p)).Check(t.Context())
			expect(t, verdict, harmless)
			Equal(t, "changes", verdict.Changes, nil)
			Equal(t, "has a note", len(verdict.App.Notes) > 0, notes[name] != "")
			Contains(t, strings.Join(verdict.App.Notes, "\n"), notes[name])

			// What is odd in the puzzle must not hide a change to the site.
			if name != "barred" {
				expect(t, forCrosscue(edited(withToday(p), byteOrderMark)).Check(t.Context()), breaksAll)
			}
			expect(t, forCrosscue(edited(withToday(p), puz(notFound))).Check(t.Context()), breaksAll)
		})
	}
}

func TestOnePuzzleIsOnlyANoteWithoutItsPage(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"hidden", "barred", "pack"} {
		verdict := forCrosscue(edited(withToday(fixtures.Awkward()[name]), page(notFound))).Check(t.Context())
		expect(t, verdict, onlyOurs)
		Contains(t, strings.Join(verdict.App.Notes, "\n"), "may be a trait of that puzzle")
	}
}

func TestALostRebusBreaksTheApp(t *testing.T) {
	t.Parallel()
	p := fixtures.Puzzle{ID: "one", Title: "One", Author: "A", Grid: []string{"STAR T", "M A"}}
	expect(t, forCrosscue(withToday(p)).Check(t.Context()), harmless)
	expect(t, forCrosscue(edited(withToday(p), puz(swap("RTBL", "RTB2")))).Check(t.Context()), breaksAll)
}

func TestGarbledAccentsImpairTheApp(t *testing.T) {
	t.Parallel()
	p := fixtures.Daily(Time(RecordedAt))
	p.Across = []string{"Café order"}
	expect(t, forCrosscue(edited(withToday(p), puz(swap("é", "Ã©")))).Check(t.Context()), impairsAll)
	expect(t, forCrosscue(edited(withToday(p), puz(swap("é", "\xe9")))).Check(t.Context()), onlyOurs)
}

func TestCalendar(t *testing.T) {
	t.Parallel()
	skip := func(from string, days int) func(*fixtures.Crosshare) {
		return func(site *fixtures.Crosshare) {
			for n := range days {
				site.Skip(Time(from+"T00:00:00Z").AddDate(0, 0, n))
			}
		}
	}
	for name, tt := range map[string]struct {
		at       string
		change   func(*fixtures.Crosshare)
		want     want
		note     string
		requests int
	}{
		"the 1st": {at: "2027-01-01", change: skip("2027-01-01", 0), want: harmless, requests: 4},
		"the 1st, no mini": {
			at:       "2027-01-01",
			change:   skip("2027-01-01", 1),
			want:     harmless,
			note:     "2026-12-31",
			requests: 4,
		},
		"a day late": {
			at:       "2026-12-15",
			change:   skip("2026-12-14", 2),
			want:     harmless,
			note:     "2026-12-13",
			requests: 4,
		},
		"stopped":        {at: "2026-12-15", change: skip("2026-12-12", 4), want: breaksToday, requests: 4},
		"days with none": {at: "2026-12-15", change: skip("2026-11-25", 10), want: harmless, requests: 4},
		"a month with none": {
			at:       "2026-12-15",
			change:   skip("2026-11-01", 30),
			want:     harmless,
			note:     "2026-11 has no",
			requests: 5,
		},
		"the first month": {at: "2020-04-10", change: skip("2020-04-01", 0), want: harmless, requests: 3},
		"minis are scheduled ahead": {
			at:       "2026-12-15",
			change:   func(site *fixtures.Crosshare) { site.SetDelay(-72 * time.Hour) },
			want:     harmless,
			requests: 4,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			now := tt.at + "T06:17:00Z"
			site := fixtures.NewCrosshare(NewClock(now).Now)
			tt.change(site)
			verdict := canary.Crosshare{Client: clientFor(site, now), Contract: contract.Crosscue()}.Check(t.Context())
			expect(t, verdict, tt.want)
			Equal(t, "requests", len(site.TakeRequests()), tt.requests)
			Equal(t, "changes", verdict.Changes, nil)
			Equal(t, "has a note", len(verdict.App.Notes) > 0, tt.note != "")
			Contains(t, strings.Join(verdict.App.Notes, "\n"), tt.note)
		})
	}
}

func TestABreakShowsOnAFirstWithNoMini(t *testing.T) {
	t.Parallel()
	const now = "2026-12-01T06:17:00Z"
	site := fixtures.NewCrosshare(NewClock(now).Now)
	site.Skip(Time(now))
	for _, change := range []edit{typeFirst, dayAsText, all(noCards, dayAsText), byteOrderMark} {
		check := canary.Crosshare{Client: clientFor(edited(site, change), now), Contract: contract.Crosscue()}
		expect(t, check.Check(t.Context()), breaksAll)
	}
}

func TestAMonthThatTheLastPassReadIsNoGap(t *testing.T) {
	t.Parallel()
	check := forCrosscue(edited(standIn(), lastMonth(notFound)))
	check.Baseline = forCrosscue(standIn()).Check(t.Context()).Evidence
	verdict := check.Check(t.Context())
	expect(t, verdict, breaksPast)
	expect(t, Must(forCrosscue(nil).Replay(t.Context(), verdict.Evidence)), breaksPast)
}

// A maintainer who mends the app must be able to say so in the contract.
func TestAMendedContractMatchesAMendedApp(t *testing.T) {
	t.Parallel()
	const sizeRules = "  width:\n    at: entry[1].size.cols\n    as: integer\n" +
		"  height:\n    at: entry[1].size.rows\n    as: integer\n"
	const script = "  script:\n    has:\n      - id=\"__NEXT_DATA__\"\n      - type=\"application/json\"\n" +
		"    inOrder: true\n"
	onlyJSON := rewrite(`^.*json">|</script>.*`, "")
	for name, tt := range map[string]struct {
		edit edit
		// mend has pairs of an old text and a new one.
		mend []string
	}{
		"attribute order": {edit: typeFirst, mend: []string{"inOrder: true", "inOrder: false"}},
		"a charset":       {edit: withCharset, mend: []string{`application/json"`, `application/json`}},
		"Puzzles": {
			edit: renameKey("puzzles", "Puzzles"),
			mend: []string{"pageProps.puzzles", "pageProps.puzzles or props.pageProps.Puzzles"},
		},
		"id renamed": {
			edit: listings(renameKey("id", "uid")),
			mend: []string{"].id\n", "].id or entry[1].uid\n"},
		},
		"the day is text":   {edit: dayAsText, mend: []string{"as: integer #", "as: integer or digits #"}},
		"the day is 15.0":   {edit: dayAsFloat, mend: []string{"as: integer #", "as: number #"}},
		"the day is a date": {edit: dayAsDate, mend: []string{"as: integer #", "as: date #"}},
		"days from 0":       {edit: daysFromZero, mend: []string{"from: 1", "from: 0"}},
		"entries are objects": {
			edit: entryAsObject,
			mend: []string{"entry[0]", "entry.day", "entry[1]", "entry.puzzle"},
		},
		"no title":     {edit: noTitleOnce, mend: []string{"].title", "].title or entry[1].name"}},
		"no author":    {edit: authorNull, mend: []string{"  author:\n    at: entry[1].authorName\n", ""}},
		"no size":      {edit: noSize, mend: []string{sizeRules, ""}},
		"size renamed": {edit: noSize, mend: []string{".size.", ".dimensions."}},
		"a byte order mark": {
			edit: byteOrderMark,
			mend: []string{"skipsPreamble: false", "skipsPreamble: true"},
		},
		"colons for blocks": {edit: colonsForDots, mend: []string{"    - hidden cells\n", ""}},
		"the .puz moved": {
			edit: move("/api/puz/", "/api/export/", notFound),
			mend: []string{"/api/puz/", "/api/export/"},
		},
		"the listing moved": {
			edit: move("/dailyminis/", "/minis/", notFound),
			mend: []string{"/dailyminis/", "/minis/"},
		},
		"earlier months moved": {
			edit: all(earlierMonths(notFound), at("/archive/", answerAs(replacing("/archive/", "/dailyminis/")))),
			mend: []string{"  entries:", "  pastPath: /archive/{year}/{month}\n  entries:"},
		},
		"the JSON has a route of its own": {
			edit: all(typeFirst, at("/data/", answerAs(replacing("/data/", "/dailyminis/")), onlyJSON)),
			mend: []string{script, "", "/dailyminis/", "/data/"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := forCrosscue(edited(standIn(), tt.edit))
			Equal(t, "hurt before", len(check.Check(t.Context()).App.Features) > 0, true)

			mended := strings.NewReplacer(tt.mend...).Replace(contract.Crosscue().String())
			check.Contract = Must(contract.Read(strings.NewReader(mended)))
			verdict := check.Check(t.Context())
			if verdict.App.Status != canary.Unaffected || verdict.Status == canary.Fail {
				t.Errorf("after the mend:\n%s", verdict)
			}
		})
	}
}

// FuzzCheck splices text into one of the site's answers.
func FuzzCheck(f *testing.F) {
	f.Add(uint8(0), uint16(5000), uint8(3), `"x`)
	f.Add(uint8(3), uint16(0x2c), uint8(1), "\x09")
	routes := []func(...edit) edit{thisMonth, lastMonth, page, puz}
	f.Fuzz(func(t *testing.T, route uint8, offset uint16, removed uint8, inserted string) {
		splice := routes[int(route)%len(routes)](func(r *reply) {
			start := int(offset) % (len(r.body) + 1)
			end := min(start+int(removed), len(r.body))
			r.body = slices.Replace(r.body, start, end, []byte(inserted)...)
		})
		verdict := forCrosscue(edited(standIn(), splice)).Check(t.Context())
		isFalsePass := verdict.Status == canary.Pass && verdict.App.Status != canary.Unaffected
		if isFalsePass || strings.Contains(verdict.Diagnosis()+string(verdict.Kind), string(miniwatch.Internal)) {
			t.Error(verdict)
		}
	})
}
