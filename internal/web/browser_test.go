package web

import (
	"bytes"
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

var screenshots = flag.String("screenshots", "", "save a screenshot of each state in this folder")

type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t, ctx}
}

func (b browser) open(url string) { OK(b.t, chromedp.Do(b.ctx, chromedp.Navigate(url))) }

func (b browser) click(selector string) {
	Must(chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector))))
}

func (b browser) text(selector string) string {
	return Must(chromedp.Run(b.ctx, chromedp.TextContent(chromedp.CSS(selector))))
}

// inspect checks that outside text made no element, and that the page fits a desktop and a phone.
func (b browser) inspect(name string) {
	b.t.Helper()
	for _, view := range []struct {
		name, scheme string
		width        int64
	}{{"phone", "dark", 360}, {"desktop", "light", 1100}} {
		OK(b.t, chromedp.Do(b.ctx, chromedp.EmulateViewport(view.width, 700)))
		Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		}))
		Equal(b.t, name+" on a "+view.name+": foreign elements, and overflow", Must(chromedp.Run(b.ctx, chromedp.Evaluate[[]int](
			`[document.querySelectorAll("script, img, bdi *").length, Math.max(0, document.documentElement.scrollWidth - innerWidth)]`))), []int{0, 0})
		if *screenshots != "" {
			OK(b.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+view.name+".png"), Must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))), 0o666))
		}
	}
}

func (b browser) sheets() int {
	return bytes.Count(Must(chromedp.Run(b.ctx, chromedp.PrintToPDF())), []byte("/Type /Page\n"))
}

func TestPagesInABrowser(t *testing.T) {
	b, s := startBrowser(t), serve(t, Config{Token: "sesame", Demo: true})
	const token = "Authorization: Bearer sesame"
	hostile := fixtures.Awkward()["hostile"]
	s.Site.Skip(Time("2026-12-10T00:00:00Z"))
	s.Site.Publish(Time("2026-12-16T00:00:00Z"), hostile)
	s.Boards.AddPlayer("Rival", true)
	s.Join(t, s.app)
	s.clock.Advance(-8 * 24 * time.Hour)
	for range 8 {
		s.clock.Advance(24 * time.Hour)
		Must(s.app.Watches.Selected()[0].Check(t.Context()))
		if s.clock.Now().Day() != 10 {
			s.call(200, "GET /v1/puzzles/today", "", token)
			s.call(202, "POST /v1/results", s.solve(0), token)
		}
	}
	OK(t, s.app.Watches.Selected()[0].FlushReports(t.Context()))
	Must(s.app.Results.Standings(t.Context(), ""))
	OK(t, s.app.Housekeeper.Purge(t.Context()))

	b.open(strings.Replace(s.url, "//", "//any:sesame@", 1)) // as a person answers the prompt
	b.open(s.url)
	b.click("#run")
	Contains(t, b.text("#health"), "Crosshare is healthy", "Next run")
	Contains(t, b.text("#puzzles"), "10, no mini", "7 puzzles stored")
	Contains(t, b.text("#standings"), "Solver", "1:31", "Week of 2026-12-14")
	b.inspect("healthy")

	s.clock.Advance(24 * time.Hour)
	b.click(`a[href="/puzzles/newest"]`)
	Contains(t, b.text("h1"), "</script><img src=x onerror=alert(1)>")
	Contains(t, b.text("main"), hostile.Author, hostile.Across[0], "/crosswords/"+hostile.ID)
	b.inspect("hostile")

	s.Site.Break(fixtures.Fault{Body: "<title>&lt;img src=x&gt;</title>A whole new site"})
	s.Boards.Break(fixtures.BoardsError(500, "internal_error"))
	s.call(202, "POST /v1/results", strings.Replace(s.solve(0), "madeUpMiniOf20261216", hostile.ID, 1), token)
	b.click(".brand")
	b.click("#run")
	b.click("#flush")
	Contains(t, b.text("main"), "canary is failing", "Issue #1 is open", "markup", "<img src=x>", "Showing what is stored", "retrying")
	b.inspect("outage")
	b.click(`a[href="/puzzles/2026-12-15"]`)
	b.click("#solution")
	Equal(t, "letters", Must(chromedp.Run(b.ctx, chromedp.Evaluate[int](`document.querySelectorAll(".letter").length`))), 21)
	b.inspect("puzzle")

	s.Site.Mend()
	s.Boards.Mend()
	s.Boards.SetMinimum("99.0.0")
	b.click(".brand")
	b.click("#flush")
	Contains(t, b.text("#outbox"), "Update needed", "client_too_old")
	b.inspect("update-needed")
	s.Boards.SetMinimum("")
	b.click("#flush")
	Equal(t, "update needed, once the server relents", strings.Contains(b.text("main"), "Update needed"), false)
	Equal(t, "delivered", b.text("#delivered"), "8")
}

func TestPuzzlesPrintOnOneSheet(t *testing.T) {
	b, s := startBrowser(t), serve(t, Config{})
	puzzles := fixtures.Awkward()
	largest := fixtures.Puzzle{ID: "largest0000000000000", Title: "Largest", Author: "Made-up Setter"}
	for row := range 25 {
		largest.Grid = append(largest.Grid, strings.Repeat("A B C D E F . ", 5)[row%7*2:][:50])
		for range 4 {
			largest.Across = append(largest.Across, "A made-up clue of about the usual length")
		}
	}
	largest.Down = largest.Across
	puzzles["largest"] = largest
	for _, name := range []string{"shaded", "barred", "hidden", "rebus", "largest"} {
		s.Site.Publish(s.clock.Now(), puzzles[name])
		b.open(s.url + "/puzzles/" + puzzles[name].ID + "?solution")
		Equal(t, "sheets for "+name, b.sheets(), 1)
		b.inspect(name)
	}
}
