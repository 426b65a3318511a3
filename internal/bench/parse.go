//go:build linux

package main

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
)

func parse() {
	for _, month := range []string{"2026-11", "2026-10", "2020-04"} {
		path := filepath.Join(testkit.Root(), "..", "shared", "crosshare", "responses", "month-"+month+".html")
		if page, err := os.ReadFile(path); err == nil {
			parsePage("recorded "+month, month, page)
		}
	}
	req := must(http.NewRequest(http.MethodGet, "http://site.test/dailyminis/2025/1", nil))
	req.Header.Set("User-Agent", "bench")
	resp, err := fixtures.Network{"site.test": fixtures.NewCrosshare(time.Now)}.RoundTrip(req)
	check(err)
	defer resp.Body.Close()
	parsePage("stand-in", "2025-01", must(io.ReadAll(resp.Body)))
}

// parsePage times the whole of Client.Listing, with the page served from memory.
func parsePage(name, typed string, page []byte) {
	month := must(scraper.ParseMonth(typed))
	fromMemory := httpx.Transport(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(bytes.NewReader(page))}, nil
	})
	config := scraper.Config{BaseURL: "http://site.test", Pace: scraper.NoPace, Transport: fromMemory}
	client := must(scraper.New(config))
	readListing := func() {
		if listing := must(client.Listing(ctx, month)); listing.Drift != nil {
			panic(listing.Drift)
		}
	}
	bareParse := func() { must(goquery.NewDocumentFromReader(bytes.NewReader(page))) }

	ratio, ours, bare := compare(15, milliseconds(100, readListing), milliseconds(100, bareParse))
	row("Month page ÷ goquery's bare parse: "+name, ratio, "%.2f ms against %.2f ms; %d KB", ours, bare, len(page)>>10)
}
