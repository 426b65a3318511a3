package scraper_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
)

// onSite runs a test at noon on 2026-12-15, on a clock that skips waits.
func onSite(t *testing.T, test func(*testing.T, *fixtures.Crosshare, *scraper.Client)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		SleepUntil(RecordedAt)
		site := fixtures.NewCrosshare(time.Now)
		test(t, site, clientOf(site, scraper.Config{Contact: "me@example.org"}))
	})
}

func clientOf(site http.Handler, config scraper.Config) *scraper.Client {
	config.BaseURL = "http://site.test"
	config.Transport = fixtures.Network{"site.test": site}
	return Must(scraper.New(config))
}

func TestNewestTakesTwoRequests(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		p := Must(client.Newest(t.Context()))
		Equal(t, "date", p.Date.String(), "2026-12-15")
		requests := site.TakeRequests()
		Equal(t, "requests", len(requests), 2)
		Contains(t, requests[0].Header.Get("User-Agent"), "miniwatch/", " (me@example.org)")
	})
}

func TestNewestLooksBackOneMonth(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		site.Break(fixtures.Fault{Path: "/2026/12", Status: 404})
		Equal(t, "date", Must(client.Newest(t.Context())).Date.String(), "2026-11-30")

		site.Break(fixtures.Fault{Path: "/2026/11", Status: 404})
		_, err := client.Newest(t.Context())
		Fails(t, err, "may have moved")
		Equal(t, "kind", miniwatch.KindOf(err), scraper.NotFound)
	})
}

func TestNewestIsNeverAfterToday(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		site.SetDelay(-72 * time.Hour)
		Equal(t, "date", Must(client.Newest(t.Context())).Date.String(), "2026-12-15")
		_, err := client.Get(t.Context(), scraper.Ref{Date: client.Today().AddDays(1)})
		Fails(t, err, "has not begun")
	})
}

func TestMarkupChanges(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		markup fixtures.Markup
		drift  bool
		lossy  bool
		kind   miniwatch.Kind
	}{
		"harmless":            {markup: fixtures.Harmless},
		"entry shape":         {markup: fixtures.ListingJSONChanged, drift: true},
		"cards":               {markup: fixtures.CardsChanged, drift: true},
		"both":                {markup: fixtures.ListingJSONChanged | fixtures.CardsChanged, kind: scraper.Markup},
		"page":                {markup: fixtures.PageChanged, lossy: true},
		"page and its export": {markup: fixtures.PageChanged | fixtures.ExportDamaged, kind: scraper.Corrupt},
	} {
		t.Run(name, func(t *testing.T) {
			onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
				site.SetMarkup(tt.markup)
				p, err := client.Newest(t.Context())
				Equal(t, "kind", miniwatch.KindOf(err), tt.kind)
				if err != nil {
					return
				}
				Equal(t, "lossy", p.Lossy, tt.lossy)
				listing := Must(client.Recent(t.Context()))
				Equal(t, "entries", len(listing.Entries), 15)
				Equal(t, "drift", listing.Drift != nil, tt.drift)
			})
		})
	}
}

func pageOf(site http.Handler, path string) string {
	recorder := httptest.NewRecorder()
	req := httptest.NewRequest(http.MethodGet, path, nil)
	req.Header.Set("User-Agent", "test")
	site.ServeHTTP(recorder, req)
	return recorder.Body.String()
}

func TestListingIsNeverShortenedOrMisdated(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		page := pageOf(site, "/dailyminis/2026/12")
		unclosed := ""
		for i := range 400 {
			unclosed += fmt.Sprintf("<b a=%d>", i)
		}
		for name, body := range map[string]string{
			"empty":           "",
			"another month":   pageOf(site, "/dailyminis/2026/11"),
			"cut off":         page[:strings.Index(page, "12/9/2026")-250],
			"deep HTML":       strings.Repeat("<div>", 10_000),
			"unclosed tags":   "<p>" + unclosed + strings.Repeat("<p>x", 90_000),
			"too many values": `<script id="__NEXT_DATA__">[` + strings.Repeat("0,", 300_000) + "0]",
			"too many tags":   strings.Repeat("<br>", 200_000) + page,
			"deep JSON":       `<script id="__NEXT_DATA__">` + strings.Repeat("[", 1_000_000),
		} {
			site.Break(fixtures.Fault{Body: body, Times: 1})
			_, err := client.Recent(t.Context())
			Equal(t, name, miniwatch.KindOf(err), scraper.Markup)
		}

		first := strings.Index(page, "[15,")
		second := strings.Index(page, "[14,")
		site.Break(fixtures.Fault{Body: page[:first] + page[second:]})
		listing := Must(client.Recent(t.Context()))
		Equal(t, "entries when the JSON lacks one", len(listing.Entries), 15)
		Fails(t, listing.Drift, "as many cards")
	})
}

func withRetryAfter(fault fixtures.Fault, seconds string) fixtures.Fault {
	fault.Header = http.Header{"Retry-After": {seconds}}
	return fault
}

func redirectTo(location string) fixtures.Fault {
	return fixtures.Fault{Status: 302, Header: http.Header{"Location": {location}}}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		fault    fixtures.Fault
		kind     miniwatch.Kind
		requests int
		least    time.Duration
		most     time.Duration
	}{
		"cut body": {fault: fixtures.Fault{Cut: true, Times: 1}, requests: 3, most: time.Second},
		"one 500":  {fault: fixtures.Fault{Status: 500, Times: 1}, requests: 3, most: time.Second},
		"always 500": {
			fault: fixtures.Fault{Status: 500},
			kind:  scraper.Unreachable, requests: 3, most: time.Second,
		},
		"hang": {
			fault: fixtures.Fault{Hang: true},
			kind:  scraper.Unreachable, requests: 2, most: scraper.Timeout,
		},
		"403": {fault: fixtures.Refusal(), kind: scraper.Refused, requests: 1},
		"403 on the page": {
			fault: fixtures.Fault{Path: "/crosswords/", Status: 403},
			kind:  scraper.Refused, requests: 2,
		},
		"short Retry-After": {
			fault:    withRetryAfter(fixtures.Fault{Status: 429, Times: 1}, "3"),
			requests: 3, least: 3 * time.Second, most: 4 * time.Second,
		},
		"long Retry-After": {
			fault: withRetryAfter(fixtures.Fault{Path: "/crosswords/", Status: 503}, "86400"),
			kind:  scraper.Unreachable, requests: 2,
		},
		"redirect elsewhere": {fault: redirectTo("http://other.test/"), kind: scraper.Markup, requests: 1},
		"redirect loop":      {fault: redirectTo("/again"), kind: scraper.Markup, requests: 6, most: 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
				site.Break(tt.fault)
				start := time.Now()
				_, err := client.Newest(t.Context())
				Equal(t, "kind", miniwatch.KindOf(err), tt.kind)
				Equal(t, "failed", err != nil, tt.kind != "")
				Equal(t, "requests", len(site.TakeRequests()), tt.requests)
				if took := time.Since(start); took < tt.least || took > tt.most {
					t.Errorf("took %s, want %s to %s", took, tt.least, tt.most)
				}
			})
		})
	}
}

func TestRetryAfterBindsLaterCalls(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		site.Break(withRetryAfter(fixtures.Fault{Status: 429, Times: 1}, "600"))
		for range 3 {
			_, err := client.Newest(t.Context())
			Fails(t, err, "wait until 2026-12-15T12:10:00Z")
		}
		Equal(t, "requests", len(site.TakeRequests()), 1)
		time.Sleep(10 * time.Minute)
		Must(client.Newest(t.Context()))
	})
}

func TestPace(t *testing.T) {
	onSite(t, func(t *testing.T, _ *fixtures.Crosshare, client *scraper.Client) {
		start := time.Now()
		for range 10 {
			Must(client.Recent(t.Context()))
		}
		Equal(t, "ten requests took", time.Since(start), 6*time.Second)
	})
}

func TestPackIsWithheld(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		site.Publish(time.Now(), fixtures.Awkward()["pack"])
		_, err := client.Newest(t.Context())
		Equal(t, "withheld", errors.Is(err, scraper.Withheld), true)
		Equal(t, "requests", len(site.TakeRequests()), 2)

		id := fixtures.Awkward()["pack"].ID
		_, exportErr := client.Export(t.Context(), scraper.Entry{ID: id})
		for _, err := range []error{err, exportErr} {
			Fails(t, err, "open it on the site: http://site.test/crosswords/"+id)
		}
	})
}

func TestTrickleMeetsTheDeadline(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		trickle := httpx.Transport(func(req *http.Request) (*http.Response, error) {
			body, feed := io.Pipe()
			go func() {
				for req.Context().Err() == nil {
					_, _ = feed.Write([]byte(" "))
					time.Sleep(time.Second)
				}
				feed.CloseWithError(req.Context().Err())
			}()
			return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
		})
		start := time.Now()
		client := Must(scraper.New(scraper.Config{BaseURL: "http://site.test", Transport: trickle}))
		_, err := client.Recent(t.Context())
		Equal(t, "kind", miniwatch.KindOf(err), scraper.Unreachable)
		Equal(t, "in time", time.Since(start) <= scraper.Timeout+time.Second, true)
	})
}

func TestEndlessBodiesAreRefused(t *testing.T) {
	t.Parallel()
	for _, compress := range []bool{false, true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			write := w.Write
			if compress {
				w.Header().Set("Content-Encoding", "gzip")
				write = Must(gzip.NewWriterLevel(w, gzip.HuffmanOnly)).Write
			}
			for range 1000 {
				if _, err := write(make([]byte, 1<<20)); err != nil {
					return
				}
			}
		}))
		_, err := Must(scraper.New(scraper.Config{BaseURL: server.URL})).Recent(t.Context())
		Fails(t, err, "at most 10 MB")
		server.Close()
	}
}

func TestWaitForATurnIsNotTheSitesTime(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, _ *scraper.Client) {
		client := clientOf(site, scraper.Config{Pace: time.Minute})
		for range 6 {
			Must(client.Recent(t.Context()))
		}
		Equal(t, "requests", len(site.TakeRequests()), 6)
	})
}

func TestNoRetryMakesOneAttemptAndNeverWaits(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, _ *scraper.Client) {
		client := clientOf(site, scraper.Config{NoRetry: true})
		site.Break(fixtures.Fault{Status: 500, Times: 1})
		site.Break(withRetryAfter(fixtures.Fault{Status: 429, Times: 1}, "3"))
		start := time.Now()
		for range 3 {
			_, err := client.Recent(t.Context())
			Equal(t, "kind", miniwatch.KindOf(err), scraper.Unreachable)
		}
		Equal(t, "requests", len(site.TakeRequests()), 2)
		Equal(t, "wait", time.Since(start), 0)
	})
}

func TestRefusalNamesItsLikelyCause(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		_, err := clientOf(site, scraper.Config{Contact: "github.com/you/crossword-scraper"}).Recent(t.Context())
		Fails(t, err, `the word "scraper"`, "--contact")

		site.Break(fixtures.Refusal())
		_, err = client.Recent(t.Context())
		Fails(t, err, "check --contact", "ask its maintainers")
	})
}

func TestUnexpectedSuccessIsNotQuoted(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		site.Break(fixtures.Fault{Status: http.StatusPartialContent, Body: "HEARTEMBER"})
		_, err := client.Export(t.Context(), scraper.Entry{ID: "anyID"})
		Fails(t, err, "found Partial Content (GET")
	})
}

func TestImpossibleMonthIsNotAskedFor(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		for _, typed := range []string{"2020-03", "2027-01"} {
			listing := Must(client.Listing(t.Context(), Must(scraper.ParseMonth(typed))))
			Equal(t, "entries of "+typed, len(listing.Entries), 0)
		}
		_, err := client.Listing(t.Context(), scraper.Month{})
		Equal(t, "kind for the zero month", miniwatch.KindOf(err), miniwatch.Usage)
		Equal(t, "requests", len(site.TakeRequests()), 0)
	})
}

func TestClientThatIsNotSetUpSaysSo(t *testing.T) {
	t.Parallel()
	for _, client := range []*scraper.Client{nil, {}} {
		client = client.WithTransport(nil)
		for _, typed := range []string{"newest", "2021-01-01", "crosshare.org/crosswords/anyID"} {
			_, err := client.Get(t.Context(), Must(client.ParseRef(typed)))
			Fails(t, err, "scraper.New")
		}
		_, err := client.Export(t.Context(), scraper.Entry{ID: "anyID"})
		Fails(t, err, "scraper.New")
		_, err = client.Fetch(t.Context(), "/robots.txt")
		Fails(t, err, "scraper.New")
	}
}

func TestAnErrorPageThatHoldsAPuzzleIsNotQuoted(t *testing.T) {
	onSite(t, func(t *testing.T, site *fixtures.Crosshare, client *scraper.Client) {
		site.Break(fixtures.Fault{Status: http.StatusForbidden, Body: `{"grid":["SECRET"]}`})
		_, err := client.Newest(t.Context())
		Fails(t, err, "refused us")
		Equal(t, "the solution is quoted", strings.Contains(err.Error(), "SECRET"), false)
	})
}
