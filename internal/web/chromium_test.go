package web

import (
	"bytes"
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

var screenshots = flag.String("screenshots", "", "with FULL_TESTS, save pictures and prints of each page here")

// browser is one tab of Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func startBrowser(t *testing.T) browser {
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return browser{t: t, ctx: ctx}
}

// in returns the same tab for a subtest, since starting Chromium costs more than all that the tests do with it.
func (b browser) in(t *testing.T) browser { return browser{t: t, ctx: b.ctx} }

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	OK(b.t, chromedp.Do(b.ctx, steps...))
}

func (b browser) open(url string) { b.do(chromedp.Navigate(url)) }

// follow clicks a link or a button, and waits for the next page.
func (b browser) follow(selector string) {
	Must(chromedp.RunResponse(b.ctx, chromedp.Click(chromedp.CSS(selector))))
}

// followByKeyboard is [browser.follow] with the Enter key.
func (b browser) followByKeyboard(selector string) {
	Must(chromedp.RunResponse(b.ctx, chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent("\r")))
}

func evaluate[T any](b browser, script string) T {
	return Must(chromedp.Run(b.ctx, chromedp.Evaluate[T](script)))
}

func innerText(selector string) string {
	return "document.querySelector(" + strconv.Quote(selector) + ").innerText"
}

// text is what a reader sees of an element.
func (b browser) text(selector string) string { return evaluate[string](b, innerText(selector)) }

// waitFor returns once an element shows a text, on this page or on one that the browser goes on to.
func (b browser) waitFor(selector, text string) {
	b.t.Helper()
	Eventually(b.t, text, func() bool {
		time.Sleep(50 * time.Millisecond)
		shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](innerText(selector))) // it fails between pages
		return strings.Contains(shown, text)
	})
}

func (b browser) emulate(media, scheme string) {
	Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Media:    media,
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
}

// findFlaws lists elements that outside text made, a page wider than its window, and links too small to tap.
const findFlaws = `(() => {
	const flaws = [...document.querySelectorAll("script, img, bdi *")].map(e => "foreign: " + e.outerHTML);
	if (document.documentElement.scrollWidth > innerWidth) flaws.push("too wide");
	for (const target of document.querySelectorAll("a[href], button, summary, label")) {
		const box = target.getBoundingClientRect();
		const isInClue = target.matches(":is(.clue, .notes) a");
		if (target.checkVisibility() && !isInClue && box.height < 40) flaws.push("small: " + target.outerHTML);
	}
	return flaws.join("\n");
})()`

// inspect checks the page on a phone and on a desktop.
func (b browser) inspect(name string) {
	b.t.Helper()
	for device, width := range map[string]int64{"phone": 360, "desktop": 1100} {
		b.do(chromedp.EmulateViewport(width, 700))
		Equal(b.t, "flaws of "+name+" on a "+device, evaluate[string](b, findFlaws), "")
		if *screenshots != "" {
			b.photograph(name + "-" + device)
		}
	}
	if *screenshots != "" {
		b.save(name+".pdf", b.print())
	}
}

func (b browser) photograph(name string) {
	for _, scheme := range []string{"dark", "light"} {
		b.emulate("", scheme)
		b.save(name+"-"+scheme+".png", Must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))))
	}
}

func (b browser) save(name string, data []byte) {
	OK(b.t, os.WriteFile(filepath.Join(*screenshots, name), data, 0o600))
}

func (b browser) print() []byte { return Must(chromedp.Run(b.ctx, chromedp.PrintToPDF())) }

func (b browser) sheets() int { return bytes.Count(b.print(), []byte("/Type /Page\n")) }
