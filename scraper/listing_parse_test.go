package scraper_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
)

const oneMiniListing = `<html><title>Minis &amp; more</title>
<div data-showing-blog="false"><a href="/crosswords/abc/one"><h3>Mini for 12/2/2026</h3><h4>One</h4></a>
<style>p { content: "By Nobody" }</style><p>By <b>Setter</div>
<script id="__NEXT_DATA__">{"props":{"pageProps":{"year":2026,"month":11,"puzzles":[
[2,{"id":"abc","title":"One","authorName":"Setter","size":{"rows":5,"cols":4}}]]}}}</script></html>`

var december = scraper.Month{Year: 2026, Month: time.December}

func TestDriftSaysWhatIsMissingAndKeepsTheCards(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct{ old, replacement, says string }{
		{old: `"id":`, replacement: `"uid":`, says: "in puzzles[0], expected a puzzle's id"},
		{old: `"cols":4`, replacement: `"cols":"4"`, says: "size.cols"},
		{old: `[2,`, replacement: `["2",`, says: "an integer day, found a string"},
		{old: `[2,`, replacement: `[1,`, says: "abc on 2026-12-02, as its card does"},
		{old: `"puzzles"`, replacement: `"minis"`, says: "at props.pageProps.puzzles, found nothing"},
		{old: `"pageProps"`, replacement: `"data"`, says: "an object with the keys data"},
		{old: `__NEXT_DATA__`, replacement: `other`, says: `a page titled "Minis & more"`},
	} {
		page := Must(scraper.ParseListing([]byte(strings.Replace(oneMiniListing, tt.old, tt.replacement, 1)), december))
		Fails(t, page.Drift, tt.says)
		Equal(t, "cards", page.Cards, []scraper.Entry{
			{Date: december.Day(2), ID: "abc", Title: "One", Author: "Setter", URL: "/crosswords/abc/one"},
		})
	}
}
