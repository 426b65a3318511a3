package canary_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func changesOf(t *testing.T, site http.Handler, baseline *evidence.Recording) []string {
	check := forCrosscue(site)
	check.Baseline = baseline
	var lines []string
	for _, change := range check.Check(t.Context()).Changes {
		lines = append(lines, strings.ReplaceAll(change.String(), "props.pageProps", "…"))
	}
	return lines
}

func TestChanges(t *testing.T) {
	t.Parallel()
	const tagWithNonce = `<script id="__NEXT_DATA__" type="application/json" nonce=…>`
	tests := map[string]struct {
		edit edit
		want []string
	}{
		"nothing": {edit: all()},
		"a key that is sometimes null": {
			edit: swap(`"guestConstructor":null`, `"guestConstructor":"Guest"`),
		},
		"an optional key": {edit: swap(`"year":`, `"newerLink":"2027/1","year":`)},
		"a translation":   {edit: swap(`"translation":{}`, `"translation":{"aB3":["Save"]}`)},
		"a renamed key": {
			edit: listings(renameKey("id", "uid")),
			want: []string{"….puzzles[*][1].id: was string, now absent", "….puzzles[*][1].uid: was absent, now string"},
		},
		"a key gone once": {
			edit: lastMonth(inEntry(3, rewrite(`"title":"[^"]*",`, ""))),
			want: []string{"….puzzles[*][1].title: was string, now string or absent"},
		},
		"a key that was never null": {
			edit: authorNull,
			want: []string{"….puzzles[*][1].authorName: was string, now null"},
		},
		"a retyped item": {edit: dayAsFloat, want: []string{"….puzzles[*][0]: was integer, now number"}},
		"a renamed list": {
			edit: renameKey("puzzles", "Puzzles"),
			want: []string{"….puzzles: was array, now absent", "….Puzzles: was absent, now array"},
		},
		"new keys come last": {
			edit: all(listings(swap(`"year":`, `"theme":1,"year":`)), noGrid),
			want: []string{
				"….puzzle.grid: was array, now absent",
				"….puzzle.cells: was absent, now array",
				"….theme: was absent, now integer",
			},
		},
		"answers for keys": {
			edit: page(swap(`"clue":"Prop (up)"`, `"clue":"","SHORE":1,"Prop (up)":1`)),
			want: []string{"….puzzle.clues[*].(hidden): was absent, now integer or absent"},
		},
		"the tag": {
			edit: listings(withNonce),
			want: []string{"listing: script tag: was " + usualTag + ", now " + tagWithNonce},
		},
		"a status":   {edit: earlierMonths(notFound), want: []string{"listing: status: was 200, now 404"}},
		"no network": {edit: puz(hangUp)},
		"the header": {
			edit: puz(setByte(0x32, 4)),
			want: []string{`.puz: header: was version "2.0", type 0x0001, state 0x0000, ` +
				`now version "2.0", type 0x0001, state 0x0004`},
		},
	}
	// The last pass was in another month, and its puzzle was another.
	const earlier = "2026-10-03T06:17:00Z"
	lastPass := checkAt(t, fixtures.NewCrosshare(NewClock(earlier).Now), earlier).Evidence
	for name, tt := range tests {
		site := edited(standIn(), tt.edit)
		Equal(t, name+", against the shipped shape", changesOf(t, site, nil), tt.want)
		Equal(t, name+", against the last pass", changesOf(t, site, lastPass), tt.want)
	}
}

func TestWhatTheLastPassHadIsNoChange(t *testing.T) {
	t.Parallel()
	withLikes := func(value string) edit { return listings(swap(`"authorName":`, `"likes":`+value+`,"authorName":`)) }
	redirected := move("/api/puz/", "/files/", redirect(302, replacing("/api/puz/", "/files/")))
	lastPass := forCrosscue(edited(standIn(), all(withNonce, withLikes("3"), redirected))).Check(t.Context())
	Equal(t, "status", lastPass.Status, canary.Pass)

	today := all(withNonce, swap("r4nd0m", "0th3r"), redirected)
	for change, want := range map[string][]string{
		"4":    nil,
		"null": nil,
		`"4"`:  {"….puzzles[*][1].likes: was integer, now string"},
	} {
		Equal(t, change, changesOf(t, edited(standIn(), all(today, withLikes(change))), lastPass.Evidence), want)
	}
	Equal(t, "gone again", changesOf(t, edited(standIn(), today), lastPass.Evidence),
		[]string{"….puzzles[*][1].likes: was integer, now absent"})
}

func TestChangesAreFew(t *testing.T) {
	t.Parallel()
	everyKey := listings(rewrite(`"(id|title|author\w+|size|is\w+|\w+Tags|rating)":`, `"x_$1":`))
	changes := changesOf(t, edited(standIn(), all(everyKey, byteOrderMark)), nil)
	Equal(t, "lines", len(changes), 8)
	Contains(t, changes[0], ".puz: signature")
	Contains(t, changes[1], "[1].id: was string, now absent")
}

func TestTheStandInHasTheShapeOfTheRecordedSite(t *testing.T) {
	t.Parallel()
	recorded := forCrosscue(Replay(t)).Check(t.Context()).Evidence
	madeUp := forCrosscue(standIn()).Check(t.Context()).Evidence
	Equal(t, "from recorded to made up", changesOf(t, standIn(), recorded), nil)
	Equal(t, "from made up to recorded", changesOf(t, Replay(t), madeUp), nil)
}
