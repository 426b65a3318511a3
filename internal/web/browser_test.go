package web

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestInABrowser(t *testing.T) {
	t.Parallel()
	b := startBrowser(t)
	b.do(chromedp.EmulateViewport(360, 700, chromedp.EmulateTouch))
	t.Run("the path to a past incident", func(t *testing.T) { findAPastIncident(b.in(t), serve(t, Config{})) })
	t.Run("a double press", func(t *testing.T) { pressTwice(b.in(t), serve(t, Config{})) })
	t.Run("spoilers", func(t *testing.T) { openSpoilers(b.in(t), serve(t, Config{})) })
}

func findAPastIncident(b browser, s *site) {
	s.check("")
	failed := s.breakTheApp()
	s.clock.Advance(3 * day)
	s.Site.SetMarkup(0)
	s.check("")

	b.open(s.url)
	Contains(b.t, b.text("#health"), "Crosshare is healthy")
	Contains(b.t, b.text(".incidents"), "Crosscue is broken", "2026-12-15 12:00 UTC", "lasted 3 days")
	Contains(b.t, b.text(".incidents"), "It cannot read the listing of 2026-12: expected a <script> tag")
	Equal(b.t, "flaws", evaluate[string](b, findFlaws), "")

	b.followByKeyboard(".timeline a[href]")
	b.follow(".incidents a")
	Contains(b.t, b.text("#verdict"), "Crosscue is broken: daily download", "GitHub issue #1")
	Contains(b.t, b.text("#changes"), failed.Changes[0].Was, failed.Changes[0].Now)
	Contains(b.t, b.text("#stages"), "/dailyminis/2026/12", "/api/puz/", "/dailyminis/2026/11")
	Contains(b.t, b.text("#suspects"), "Tidy the attributes of the data script")
	Contains(b.t, b.text("#evidence"), "miniwatch canary --replay run.har")
	Equal(b.t, "flaws", evaluate[string](b, findFlaws), "")
	download := evaluate[string](b, `document.querySelector("#evidence .button").pathname`)
	Contains(b.t, s.get(download), `"version": "1.2"`)
}

func pressTwice(b browser, s *site) {
	s.Site.SetLatency(200 * time.Millisecond)
	b.open(s.url)

	// A person's second click may land on the old page or on the new, so this makes both.
	Must(chromedp.RunResponse(b.ctx, chromedp.DoubleClick(chromedp.CSS("#crosshare button"))))
	b.waitFor("#crosshare", "Checking now")
	b.follow("#crosshare button")
	b.waitFor("#crosshare", "Crosshare is healthy")

	lacks(b.t, b.text("#crosshare"), "Checking now")
	Equal(b.t, "runs", len(Must(s.app.Runs.List(b.t.Context(), "", 10)).Runs), 1)
	Equal(b.t, "requests to Crosshare", len(s.Site.TakeRequests()), 4)
}

// publishWithMarkup gives today's mini two spoilers, emphasis and a link, which the stand-in cannot render itself.
func (s *site) publishWithMarkup() {
	mini := fixtures.Daily(s.clock.Now())
	mini.Across = []string{"FIRST", "SECOND", "THIRD"}
	s.Site.Publish(s.clock.Now(), mini)
	req := Must(http.NewRequest(http.MethodGet, "http://site.test/crosswords/"+mini.ID, nil))
	req.Header.Set("User-Agent", "miniwatch")
	resp, err := (&http.Client{Transport: s.Network}).Do(req)
	OK(s.t, err)
	defer resp.Body.Close()

	text := func(value string) string { return `{"type":"text","value":"` + value + `"}` }
	element := func(tag, properties, value string) string {
		return `{"type":"element","tagName":"` + tag + `","properties":{` + properties +
			`},"children":[` + text(value) + `]}`
	}
	const spoiler = `"className":"spoiler"`
	link := element("a", `"href":"https://x.test/"`, "here")
	page := strings.NewReplacer(
		text("FIRST"), text("Who did it: ")+","+element("span", spoiler, "the butler"),
		text("SECOND"), text("Where: ")+","+element("span", spoiler, "the library"),
		text("THIRD"), element("em", "", "Rhyme")+","+text(" from ")+","+link,
	).Replace(string(Must(io.ReadAll(resp.Body))))
	s.Site.Break(fixtures.Fault{Path: "/crosswords/", Body: page})
}

func openSpoilers(b browser, s *site) {
	s.publishWithMarkup()
	b.open(s.url + "/puzzles/today")
	Equal(b.t, "emphasis and a link", b.text(".clue em")+b.text(".clue a"), "Rhymehere")
	lacks(b.t, b.text("main"), "butler", "library")

	b.do(chromedp.Focus(chromedp.CSS(".spoiler input")), chromedp.KeyEvent(" "))
	Contains(b.t, b.text("main"), "Who did it: the butler")
	lacks(b.t, b.text("main"), "library")
	b.do(chromedp.Tap(chromedp.CSS("li:nth-child(2) .cover")))
	b.waitFor("main", "Where: the library")

	b.emulate("print", "light")
	lacks(b.t, b.text("body"), "butler", "library", "Newest mini", "Download")
	b.open(s.url + "/puzzles/today?solution")
	Contains(b.t, b.text("main"), "Who did it: the butler")
	b.emulate("", "light")
}
