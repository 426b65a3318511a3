package web

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func startBrowserIfFull(t *testing.T) browser {
	if Size(0, 1) == 0 {
		t.Skip("this runs with FULL_TESTS=1")
	}
	return startBrowser(t)
}

// liveAYear runs both watches daily, with a few incidents, and solves the last week's minis.
func (s *site) liveAYear() {
	const days = 360
	troubles := map[int]func(){
		70:  func() { s.Site.SetMarkup(fixtures.CardsChanged) },
		130: func() { s.Site.Break(fixtures.Refusal()) },
		157: func() { s.Boards.Break(fixtures.BoardsError(500, "internal_error")) },
		210: func() { s.Site.SetMarkup(fixtures.EntriesRenamed) },
		250: func() { s.Site.SetMarkup(fixtures.PageChanged) },
		310: func() { s.Site.Break(fixtures.Fault{Status: 501}) },
	}
	s.Site.Skip(Time("2026-12-10T00:00:00Z"))
	s.clock.Advance(-days * day)
	for elapsed := 1; elapsed <= days; elapsed++ {
		s.clock.Advance(day)
		if begin, found := troubles[elapsed]; found {
			begin()
		}
		if elapsed%7 == 6 {
			s.mend()
		}
		if elapsed == days {
			s.record(madeUpRun(s.clock.Now(), canary.Pass)) // a scheduled run, so that the next is not due at once
		}
		s.check(canary.CrosshareWatch)
		s.check(canary.BoardsWatch)
		if elapsed > days-8 && s.clock.Now().Day() != 10 {
			s.call(200, "GET /v1/puzzles/today", "", withAPIToken)
			s.call(202, "POST /v1/results", s.solve(0), withAPIToken)
		}
	}
}

func (s *site) mend() {
	s.Site.SetMarkup(0)
	s.Site.Mend()
	s.Boards.Mend()
}

func TestEachPageFitsAPhoneAndADesktop(t *testing.T) {
	t.Parallel()
	b := startBrowserIfFull(t)
	s := serve(t, Config{Token: "sesame", Demo: true})
	OK(t, s.app.Watches.Enlist(t.Context()))
	s.Boards.AddPlayer("A rival with a long name", true)
	s.liveAYear()
	s.Join(t, s.app)
	s.call(200, "GET /v1/standings", "", withAPIToken)
	OK(t, s.app.Housekeeper.Purge(t.Context()))
	b.open(strings.Replace(s.url, "//", "//any:sesame@", 1)) // as a person answers the prompt

	inspectHealthy(b, s)
	inspectAnIncident(b, s)
	inspectAnOutage(b, s)
	inspectAnUpdateNeeded(b, s)
}

func inspectHealthy(b browser, s *site) {
	b.open(s.url)
	Contains(b.t, b.text("#health"), "Crosshare is healthy", "Challenge Boards is healthy", "Next run")
	Contains(b.t, b.text("#puzzles"), ", no mini", "7 puzzles stored")
	Contains(b.t, b.text("#standings"), "Solver", "1:31", "Week of 2026-12-14")
	b.inspect("healthy")
	b.follow("#crosshare .last")
	b.inspect("run-pass")
	b.open(s.url + "/runs?month=2026-07")
	b.inspect("history")
	b.open(s.url + "/nothing")
	b.inspect("no-such-page")
}

func inspectAnIncident(b browser, s *site) {
	s.clock.Advance(2 * time.Hour)
	s.breakTheApp()
	s.clock.Advance(25 * time.Minute)
	b.open(s.url)
	Contains(b.t, b.text("#crosshare"), "Crosscue is broken", "is open")
	b.inspect("incident")
	b.follow("#crosshare .last")
	b.inspect("run-fail")
	s.mend()
}

func inspectAnOutage(b browser, s *site) {
	hostile := fixtures.Awkward()["hostile"]
	s.clock.Advance(day)
	s.Site.Publish(s.clock.Now(), hostile)
	b.follow(`a[href="/puzzles/newest"]`)
	Contains(b.t, b.text("h1"), "</script><img src=x onerror=alert(1)>")
	Contains(b.t, b.text("main"), hostile.Author, hostile.Across[0], "/crosswords/"+hostile.ID)
	b.inspect("hostile")

	s.Site.Break(fixtures.Fault{Body: "<title>&lt;img src=x&gt;</title>A whole new site"})
	s.Boards.Break(fixtures.BoardsError(500, "internal_error"))
	result := strings.Replace(s.solve(0), "madeUpMiniOf20261216", hostile.ID, 1)
	s.call(202, "POST /v1/results", result, withAPIToken)
	s.check(canary.CrosshareWatch)
	s.check(canary.BoardsWatch)
	b.follow(".brand")
	b.follow("#flush")
	Contains(b.t, b.text("main"), "is open", "Challenge Boards is down", "1 still waiting", "retrying")
	Equal(b.t, "the page is scrolled to the results", evaluate[bool](b, "scrollY > 0"), true)
	b.inspect("outage")
	b.follow("#crosshare .last")
	Contains(b.t, b.text("#stages"), "markup", "<img src=x>")
	b.inspect("run-outage")

	b.open(s.url + "/puzzles/2026-09-01")
	b.inspect("failed-day")
	b.open(s.url + "/puzzles/2026-12-15")
	b.follow("#solution")
	Equal(b.t, "letters", evaluate[int](b, `document.querySelectorAll(".letter").length`), 21)
	b.inspect("puzzle")
	s.mend()
}

func inspectAnUpdateNeeded(b browser, s *site) {
	s.Boards.SetMinimum("99.0.0")
	b.follow(".brand")
	b.follow("#flush")
	Contains(b.t, b.text("#outbox"), "Update needed", "client_too_old")
	b.inspect("update-needed")

	s.Boards.SetMinimum("")
	b.follow("#flush")
	lacks(b.t, b.text("main"), "Update needed")
	Equal(b.t, "delivered", b.text("#delivered"), "8")
}

// madeUpGrid is a square with a block in every seventh cell of a row.
func madeUpGrid(id string, side int, clue string) fixtures.Puzzle {
	mini := fixtures.Puzzle{ID: id, Title: "A made-up puzzle", Author: "Made-up Setter"}
	for row := range side {
		mini.Grid = append(mini.Grid, strings.Repeat("A B C D E F . ", 6)[row%7*2:][:side*2])
	}
	mini.Across = slices.Repeat([]string{clue}, side*4)
	mini.Down = mini.Across
	return mini
}

func puzzlesToPrint() []fixtures.Puzzle {
	const clue = "A made-up clue of about the usual length"
	puzzles := []fixtures.Puzzle{madeUpGrid("usual15", 15, clue), madeUpGrid("largest25", 25, clue)}
	for _, name := range []string{"shaded", "barred", "hidden", "rebus"} {
		puzzles = append(puzzles, fixtures.Awkward()[name])
	}
	for id, tt := range map[string]struct{ clueRepeats, noteLines int }{
		"longClues3": {3, 0}, "longClues6": {6, 0}, "longClues12": {12, 0},
		"longNote14": {1, 14}, "longNote30": {1, 30}, "longBoth14": {6, 14},
	} {
		mini := madeUpGrid(id, 5, strings.Repeat(clue+". ", tt.clueRepeats))
		mini.Grid = slices.Repeat([]string{"A B C D E"}, 5)
		mini.Notes = strings.Repeat("A line of a note\n", tt.noteLines)
		puzzles = append(puzzles, mini)
	}
	return puzzles
}

func TestPuzzlesPrintOnOneSheet(t *testing.T) {
	t.Parallel()
	b := startBrowserIfFull(t)
	s := serve(t, Config{})
	for _, mini := range puzzlesToPrint() {
		s.Site.Publish(s.clock.Now(), mini)
		b.open(s.url + "/puzzles/" + mini.ID + "?solution")
		Contains(t, b.text("h1"), mini.Title)
		Equal(t, "sheets for "+mini.ID, b.sheets(), 1)
		b.inspect(mini.ID)
	}
	s.publishWithMarkup()
	b.open(s.url + "/puzzles/today")
	b.inspect("markup")
}
