package web

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func TestEachWatchHasItsHeadline(t *testing.T) {
	t.Parallel()
	Contains(t, troubledSite(t).page(200, "/"),
		"Crosscue is broken: daily download", "Issue #1 is open",
		"Challenge Boards is down: players cannot send results", "Issue #2 is open",
		"Checked <time>Tue 2026-12-15 12:00:00 UTC</time>, 1 minute ago")
}

func TestARunsPageTellsTheWholeIncident(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	before := s.check("")
	s.clock.Advance(time.Hour)
	first := s.breakTheApp()
	s.clock.Advance(time.Hour)
	second := s.check("")
	s.clock.Advance(2 * time.Hour)
	s.Site.SetMarkup(0)
	recovery := s.check("")

	page := s.page(200, "/runs/"+first.ID)
	Contains(t, page, "Crosscue is broken", "What changed", "Tidy the attributes", "GitHub issue #1",
		"was over after 3 hours", "miniwatch canary --replay run.har", "/runs/"+first.ID+"/evidence",
		`rel="prev" href="/runs/`+before.ID, `rel="next" href="/runs/`+second.ID)
	for _, stage := range first.Stages {
		Contains(t, page, "<b>"+stage.Name+"</b>", stage.URL)
	}
	Contains(t, s.page(200, "/runs/"+second.ID), "the first run with this diagnosis", "/runs/"+first.ID+"/evidence")
	Contains(t, s.page(200, "/runs/"+recovery.ID), "This run ended", "lasted 3 hours")
	Contains(t, s.page(200, "/runs/"+before.ID), "responses are not kept")
	Contains(t, s.page(200, "/"), `href="/runs/`+first.ID, "Tue 2026-12-15 13:00 UTC", "lasted 3 hours")
}

func TestEveryRunOfAMonthCanBeReached(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	var runs []canary.Run
	for hour := range 102 {
		runs = append(runs, madeUpRun(Time("2026-03-01T00:00:00Z").Add(time.Duration(hour)*time.Hour), canary.Pass))
	}
	s.record(runs...)

	Contains(t, s.page(200, "/"), "/runs?watch=crosshare&amp;month=2026-03", "March 2026: 102 runs")
	latest := s.page(200, "/runs?watch=crosshare&month=2026-03")
	Contains(t, latest, runs[101].ID, runs[2].ID, "skip=100")
	oldest := s.page(200, "/runs?watch=crosshare&month=2026-03&skip=100")
	Contains(t, oldest, runs[1].ID, runs[0].ID)
	lacks(t, oldest, runs[2].ID, "Older runs")
	Contains(t, s.page(404, "/runs?month=2025-11"), "kept from 2025-12 to 2026-12")
}

func TestAPressRightAfterACheckSaysSo(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.call(200, "POST /v1/canary/runs", "")

	back := s.press("/run?watch=crosshare&month=2026-11")

	Contains(t, s.page(200, back), "so it was not run again", "Minis of November 2026")
	s.clock.Advance(time.Minute)
	lacks(t, s.page(200, back), "so it was not run again")
}

func TestMonthLinksStayWithinTheMonthsThatExist(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	lacks(t, s.page(200, "/"), "month=2027-01")
	lacks(t, s.page(200, "/?month=2020-04"), "month=2020-03")
	Contains(t, s.page(200, "/?month=2020-05&player=ann"), "/?month=2020-04&amp;player=ann", "month=2020-06")
	for _, month := range []string{"1995-01", "2027-01", "9999-01"} {
		Contains(t, s.page(404, "/?month="+month), "run from 2020-04 to 2026-12")
	}
}

func TestResultsAndStandings(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	Must(s.app.Results.Join(t.Context(), "me", s.Boards.Invite(), "Solver"))
	Must(s.app.Results.Join(t.Context(), "ann", s.Boards.Invite(), "Ann"))
	page := s.page(200, "/")
	Contains(t, page, "Boards of player me", `#standings">ann</a>`, "by average time")
	lacks(t, page, "No board yet")

	s.call(202, "POST /v1/results", s.solve(0))
	s.clock.Advance(3 * time.Hour)
	back := s.press("/flush?month=2026-11")

	Equal(t, "the reader's place", back, "/?flushed=1&month=2026-11#outbox")
	Contains(t, s.page(200, back), "Delivered 1 of 1 result.", `badge delivered`, "submitted 3 hours ago",
		"<dt>solve</dt><dd>1</dd>")
	lacks(t, s.page(200, "/"), "Delivered 1 of 1")
}

func TestAnOldResultThatWaitsIsNotPushedOffThePage(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.submitDays(20)
	Contains(t, s.page(200, "/"), "#20 ·", "#13 ·", "#5 ·", "#1 ·", "And 7 more")
}

func TestAPuzzleOffersTheFormatsThatHoldItAndTheDaysAround(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.Site.Publish(s.clock.Now(), fixtures.Awkward()["barred"])
	s.Site.Skip(Time("2026-12-13T00:00:00Z"))

	barred := s.page(200, "/puzzles/newest")
	Contains(t, barred, "/puzzles/2026-12-15/file?format=ipuz", "/puzzles/2026-12-14")
	lacks(t, barred, "format=puz", "2026-12-16")
	Contains(t, s.page(200, "/puzzles/2026-12-14"), "format=puz", "/puzzles/2026-12-12", "/puzzles/2026-12-15")
	for _, format := range []string{"puz", "ipuz", "json"} {
		file, header := s.call(200, "GET /puzzles/2026-12-14/file?format="+format, "")
		Equal(t, format, Must(puzzle.Decode([]byte(file))).ID, "madeUpMiniOf20261214")
		Contains(t, header.Get("Content-Disposition"), "attachment; filename=2026-12-14-", "."+format)
	}
}

func TestNeighbouringSpansMakeOneSpoiler(t *testing.T) {
	t.Parallel()
	spans := []puzzle.Span{
		{Text: "It is "},
		{Text: "a ", Style: puzzle.Style{Spoiler: true}},
		{Text: "secret", Style: puzzle.Style{Spoiler: true, Bold: true}},
	}
	Equal(t, "hidden", passagesOf(spans, false), []passage{{Spans: spans[:1]}, {Spans: spans[1:], Hidden: true}})
	Equal(t, "with the solution", passagesOf(spans, true), []passage{{Spans: spans}})
}

func TestAPackIsNamedAndLinked(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	pack := fixtures.Awkward()["pack"]
	s.Site.Publish(s.clock.Now(), pack)
	link := `href="http://site.test/crosswords/` + pack.ID

	Contains(t, s.page(403, "/puzzles/newest"), "part of a pack", link)
	Contains(t, s.page(403, "/puzzles/today"), "part of a pack", link, "/puzzles/2026-12-14")
	s.page(200, "/puzzles/yesterday")
	Contains(t, s.page(200, "/puzzles/newest"), "The mini for 2026-12-15 is part of a pack", link)
}

func TestErrorPagesAreForPeople(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.page(200, "/puzzles/today")
	s.Site.Break(fixtures.Fault{Path: "/2026/10", Status: 501, Body: "<html>upstream</html>"})
	s.Site.Break(fixtures.Fault{Path: "/2026/9", Body: "<html>upstream</html>"})
	s.Site.Break(fixtures.Fault{Path: "/2026/8", Status: 403})
	for _, tt := range []struct {
		path   string
		status int
		says   []string
	}{
		{"/nothing", 404, []string{"There is no such page"}},
		{"/run", 405, []string{"Nothing was done"}},
		{"/runs/NOSUCHRUN", 404, []string{"No run has the id"}},
		{"/puzzles/someday", 400, []string{"names no puzzle", "/puzzles/2026-12-15"}},
		{"/puzzles/2026-12-16", 404, []string{"has not begun"}},
		{"/puzzles/2026-10-01", 503, []string{"cannot be reached", "status 501", "Stored puzzles still open"}},
		{"/puzzles/2026-09-01", 502, []string{"could not be read", "Newest stored mini"}},
		{"/puzzles/2026-08-01", 502, []string{"Requests to Crosshare are being refused"}},
	} {
		page := s.page(tt.status, tt.path)
		Contains(t, page, append(tt.says, "Status page")...)
		lacks(t, page, "upstream", "Bad Gateway", "GET http")
	}
}

func TestNoDiagnosisShowsThePuzzle(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	mini := fixtures.Daily(s.clock.Now())
	letters := strings.Fields(mini.Grid[1])
	secrets := slices.Concat(mini.Across, mini.Down,
		[]string{strings.Join(letters, ""), strings.Join(letters, "&#34;,&#34;")})
	s.check("")
	s.Site.SetMarkup(fixtures.PageChanged | fixtures.ExportDamaged)
	run := s.check("")

	lacks(t, s.page(502, "/puzzles/today"), secrets...)
	for _, path := range []string{"/", "/runs", "/runs/" + run.ID} {
		lacks(t, s.page(200, path), secrets...)
	}
}
