package canary_test

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
)

// want is the right verdict on a sample.
type want struct {
	run      canary.Status
	app      canary.AppStatus
	features []string
}

var (
	todayFeatures = []string{"daily download", "Boards eligibility"}
	pastFeatures  = []string{"Past puzzles"}
	allFeatures   = []string{"daily download", "Past puzzles", "Boards eligibility"}

	harmless      = want{run: canary.Pass, app: canary.Unaffected}
	onlyOurs      = want{run: canary.Degraded, app: canary.Unaffected}
	impairsPast   = want{run: canary.Degraded, app: canary.Impaired, features: pastFeatures}
	impairsAll    = want{run: canary.Degraded, app: canary.Impaired, features: allFeatures}
	breaksToday   = want{run: canary.Fail, app: canary.Broken, features: todayFeatures}
	breaksPast    = want{run: canary.Fail, app: canary.Broken, features: pastFeatures}
	breaksAll     = want{run: canary.Fail, app: canary.Broken, features: allFeatures}
	unknownFails  = want{run: canary.Fail, app: canary.Unknown}
	unknownInPart = want{run: canary.Degraded, app: canary.Unknown}
)

// sample is a change to the site on 2026-12-15.
type sample struct {
	name string
	edit edit
	want want
	// says is a part of the app's detail.
	says string
}

func group(verdict want, edits map[string]edit) []sample {
	var samples []sample
	for name, change := range edits {
		samples = append(samples, sample{name: name, edit: change, want: verdict})
	}
	return samples
}

// Edits that several samples and tests share.
var (
	typeFirst   = retag(`<script type="application/json" id="__NEXT_DATA__">`)
	withCharset = retag(`<script id="__NEXT_DATA__" type="application/json; charset=utf-8">`)
	withNonce   = retag(`<script id="__NEXT_DATA__" type="application/json" nonce="r4nd0m">`)
	dayAsText   = listings(rewrite(`\[(\d+),\{`, `["$1",{`))
	dayAsDate   = all(
		listings(rewrite(`\[(\d),\{`, `[0$1,{`)),
		thisMonth(rewrite(`\[(\d+),\{`, `["2026-12-$1",{`)),
		lastMonth(rewrite(`\[(\d+),\{`, `["2026-11-$1",{`)),
	)
	dayAsFloat    = listings(rewrite(`\[(\d+),\{`, `[$1.0,{`))
	daysFromZero  = listings(shift(`(\[)(\d+)(,\{)`, -1))
	entryAsObject = listings(
		rewrite(`\[(\d+),\{`, `{"day":$1,"puzzle":{`),
		rewrite(`\},(null|\{"i":[^}]*\}),(?:true|false)\]`, `},"page":$1}`),
	)
	noTitleOnce   = thisMonth(inEntry(3, renameKey("title", "name")))
	authorNull    = listings(setString("authorName", "null"))
	noSize        = listings(renameKey("size", "dimensions"))
	noCards       = listings(swap("data-showing-blog", "data-tile"))
	noYear        = listings(renameKey("year", "y"))
	noGrid        = page(renameKey("grid", "cells"))
	noPageDate    = page(renameKey("dailyMiniDate", "dmd"))
	wrongChecksum = puz(func(r *reply) { r.body[0]++ })
	byteOrderMark = puz(prefix("\ufeff"))
	cutInClues    = puz(cutEnd(100))
	colonsForDots = puz(blocksAs(":"))
	wrongLetter   = puz(setByte(puzMiddle, 'Q'))
	notFound      = answer(http.StatusNotFound, "Not found")
	refusal       = answer(http.StatusForbidden, fixtures.Refusal().Body)
	saysPack      = answer(http.StatusForbidden, `{"statusCode":403,"message":"no .puz for pack puzzles"}`)
	saysBarred    = answer(http.StatusBadRequest, `{"statusCode":400,"message":"barred grids have none"}`)
)

// knownSamples are those whose outcome came from running Crosscue's own client.
var knownSamples = []sample{
	{name: "type before id", edit: typeFirst, want: breaksAll, says: `id="__NEXT_DATA__" and then type=`},
	{name: "a charset in the type", edit: withCharset, want: breaksAll, says: "expected a <script> tag"},
	{name: "Puzzles", edit: renameKey("puzzles", "Puzzles"), want: breaksAll, says: "at props.pageProps.puzzles"},
	{name: "a byte order mark", edit: byteOrderMark, want: breaksAll, says: "found it at byte 5"},
	{name: "earlier months are 404", edit: earlierMonths(notFound), want: breaksPast, says: "2026/11, found 404"},
	{name: "id renamed", edit: listings(renameKey("id", "uid")), want: breaksAll, says: "a string at entry[1].id"},
	{name: "the day is text", edit: dayAsText, want: breaksAll, says: "an integer at entry[0], found a string"},
	{name: "days count from 0", edit: daysFromZero, want: breaksAll, says: "lists that one on day 14"},
	{name: "one old entry has no title", edit: noTitleOnce, want: breaksPast, says: "the mini of 2026-12-03"},
	{name: "cut off among the clues", edit: cutInClues, want: breaksAll, says: "clues blank"},
	{name: "the .puz is 404", edit: puz(notFound), want: breaksAll, says: "found 404"},
	{name: "authorName is null", edit: authorNull, want: impairsPast, says: "entry[1].authorName, found null"},
	{name: "size is dropped", edit: noSize, want: impairsPast, says: "entry[1].size.cols"},
	{name: "the cards lose their mark", edit: noCards, want: onlyOurs},
	{name: "the page renames grid", edit: noGrid, want: onlyOurs},
	{name: "a wrong checksum", edit: wrongChecksum, want: onlyOurs},
	{name: "a nonce", edit: withNonce, want: harmless},
	{name: "a fifth item", edit: listings(rewrite(`,(true|false)\]`, `,$1,{"new":1}]`)), want: harmless},
}

var madeUpSamples = slices.Concat(tagSamples, entrySamples, routeSamples, puzSamples, pageSamples, blindSamples)

var tagSamples = slices.Concat(
	group(breaksAll, map[string]edit{
		"single quotes":        retag(`<script id='__NEXT_DATA__' type='application/json'>`),
		"no quotes":            retag(`<script id=__NEXT_DATA__ type=application/json>`),
		"no type":              retag(`<script id="__NEXT_DATA__">`),
		"another type":         retag(`<script id="__NEXT_DATA__" type="text/json">`),
		"a tag in capitals":    retag(`<SCRIPT id="__NEXT_DATA__" type="application/json">`),
		"spaces round =":       retag(`<script id = "__NEXT_DATA__" type = "application/json">`),
		"another id":           retag(`<script id="__DATA__" type="application/json">`),
		"> in an attribute":    retag(`<script data-note="a>b" id="__NEXT_DATA__" type="application/json">`),
		"a spaced end tag":     swap(`</script></body>`, `</script ></body>`),
		"a decoy in a comment": swap(`<body`, `<!-- `+usualTag+`{}</script> --><body`),
		"JSON in a comment":    all(swap(usualTag, usualTag+`<!--`), swap(`</script></body>`, `--></script></body>`)),
		"JSON as a variable":   swap(`json">{"props"`, `json">self.data={"props"`),
		"JSON cut off":         listings(rewrite(`"translation":.*</script>`, `</script>`)),
		"props renamed":        renameKey("props", "Props"),
		"pageProps renamed":    renameKey("pageProps", "data"),
	}),
	group(harmless, map[string]edit{
		"a nonce first":          retag(`<script nonce="r4nd0m" id="__NEXT_DATA__" type="application/json">`),
		"an attribute between":   retag(`<script id="__NEXT_DATA__" crossorigin="" type="application/json">`),
		"line breaks in the tag": retag("<script\n  id=\"__NEXT_DATA__\"\n  type=\"application/json\"\n>"),
		"another script first":   swap(`<body`, `<script type="application/json">{}</script><body`),
		"spaced JSON":            listings(swap(`,"`, ",\n  \""), swap(`":`, `": `)),
		"a mark before the page": listings(prefix("\ufeff")),
	}),
)

var entrySamples = slices.Concat(
	group(breaksAll, map[string]edit{
		"puzzles renamed":        renameKey("puzzles", "minis"),
		"puzzles nested":         all(swap(`"puzzles":[`, `"puzzles":{"all":[`), rewrite(`(true|false)\]\]`, `$1]]}`)),
		"puzzles empty":          swap(`"puzzles":[`, `"puzzles":[],"later":[`),
		"entries are objects":    entryAsObject,
		"an item before the day": listings(rewrite(`\[(\d+),\{`, `[null,$1,{`)),
		"an item after the day":  listings(rewrite(`\[(\d+),\{`, `[$1,null,{`)),
		"the day is 15.0":        dayAsFloat,
		"the day is a date":      dayAsDate,
		"the day is a time":      listings(rewrite(`\[(\d+),\{`, `[17967222${1}000,{`)),
		"days run one ahead":     listings(shift(`(\[)(\d+)(,\{)`, 1)),
		"days from 0 and no 1st": all(listings(dropEntry(1)), daysFromZero),
		"cards shifted as well":  all(daysFromZero, listings(shift(`(Mini for 1\d/)(\d+)(/)`, -1))),
		"ID in capitals":         listings(renameKey("id", "ID")),
		"id is a number":         listings(setString("id", "7")),
		"id has a prefix":        listings(swap(`"id":"`, `"id":"c/`)),
		"Title in capitals":      listings(renameKey("title", "Title")),
		"title is null":          listings(setString("title", "null")),
		"title is an object":     listings(setString("title", `{"en":"Mini"}`)),
	}),
	group(breaksToday, map[string]edit{
		"today's entry is dropped": thisMonth(dropEntry(15)),
		"today's entry has no id":  thisMonth(inEntry(15, renameKey("id", "uid"))),
		"today's title is null":    thisMonth(inEntry(15, setString("title", "null"))),
	}),
	group(breaksPast, map[string]edit{
		"an old entry is dropped":    thisMonth(dropEntry(7)),
		"an old entry is null":       lastMonth(inEntry(7, rewrite(`.+`, "null"))),
		"an old id is wrong":         lastMonth(inEntry(7, setString("id", `"somethingElse"`))),
		"an old day is text":         lastMonth(inEntry(7, swap(`[7,`, `["7",`))),
		"last month's tag":           lastMonth(typeFirst),
		"last month's JSON is empty": lastMonth(swap(`"puzzles":[`, `"puzzles":[],"later":[`)),
		"a day that does not exist":  lastMonth(swap(`"puzzles":[`, `"puzzles":[[31,{"id":"x","title":"X"}],`)),
		"two minis on a day":         lastMonth(inEntry(7, rewrite(`.+`, `$0,[7,{"id":"x","title":"X"}]`))),
	}),
	group(breaksAll, map[string]edit{
		"all is listed a day early": all(
			thisMonth(dropEntry(1), rewrite(`Mini for 12/1/`, `Mini for 12/31/`)),
			thisMonth(daysFromZero, shift(`(Mini for 12/)(\d+)(/)`, -1)),
		),
	}),
	group(impairsPast, map[string]edit{
		"authorName renamed":     listings(renameKey("authorName", "author")),
		"AuthorName in capitals": listings(renameKey("authorName", "AuthorName")),
		"one authorName is null": lastMonth(inEntry(7, setString("authorName", "null"))),
		"authorName is an id":    listings(setString("authorName", `"u123"`)),
		"titles are blank":       listings(setString("title", `""`)),
		"titles are slugs":       listings(setString("title", `"a-slug"`)),
		"size is an array":       listings(rewrite(`"size":\{[^}]*\}`, `"size":[5,5]`)),
		"size is text":           listings(rewrite(`"rows":(\d+)`, `"rows":"$1"`)),
		"size is 5.0":            listings(rewrite(`"cols":(\d+)`, `"cols":$1.0`)),
		"size is wrong":          listings(shift(`("rows":)(\d+)(,)`, 1)),
		"an entry comes twice":   lastMonth(inEntry(7, rewrite(`.+`, `$0,$0`))),
	}),
	group(onlyOurs, map[string]edit{
		"year is dropped":            noYear,
		"month counts from 1":        listings(shift(`("month":)(\d+)(,)`, 1)),
		"an advert among entries":    swap(`"puzzles":[`, `"puzzles":[{"advert":true},`),
		"cards say Mini of the 5th":  listings(rewrite(`Mini for \d+/(\d+)/2026`, `Mini of the ${1}th`)),
		"cards have day-first dates": listings(rewrite(`Mini for (\d+)/(\d+)/`, `Mini for $2/$1/`)),
		"cards run one day ahead":    thisMonth(shift(`(Mini for 12/)(\d+)(/)`, 1)),
		"cards have no h4":           listings(rewrite(`(</?)h4`, "${1}h5")),
		"cards link elsewhere":       listings(swap(`href="/crosswords/`, `href="/solve/`)),
		"cards link by another id":   listings(swap(`href="/crosswords/`, `href="/crosswords/x`)),
	}),
	group(harmless, map[string]edit{
		"a new key":              listings(swap(`"authorName":`, `"likes":3,"authorName":`)),
		"an unread key is gone":  listings(renameKey("publishTime", "publishedAt")),
		"entries lose two items": listings(rewrite(`\},(null|\{"i":[^}]*\}),(?:true|false)\]`, `}]`)),
		"the newest comes last":  thisMonth(rewrite(`(\[15,\{.*?e\]),(.*e\])\]`, `$2,$1]`)),
		"classes are renamed":    listings(swap(`class="`, `class="x`)),
		"a guest":                thisMonth(inEntry(15, swap(`"guestConstructor":null`, `"guestConstructor":"Guest"`))),
		"a renamed author":       thisMonth(inEntry(3, setString("authorName", `"Old Name"`))),
	}),
)

var routeSamples = slices.Concat(
	group(breaksAll, map[string]edit{
		"the listing moved":       move("/dailyminis/", "/minis/", notFound),
		"the listing is 500":      listings(answer(http.StatusInternalServerError, "")),
		"the listing is 503":      listings(answer(http.StatusServiceUnavailable, ""), header("Retry-After", "600")),
		"the listing is 401":      listings(answer(http.StatusUnauthorized, "")),
		"the listing is 410":      listings(answer(http.StatusGone, "")),
		"the listing is blank":    listings(answer(http.StatusOK, "")),
		"the listing is a notice": listings(answer(http.StatusOK, "<html><p>Back soon</p></html>")),
		"the listing loops":       listings(redirect(http.StatusFound, replacing("", ""))),
		"months count from 0":     all(thisMonth(notFound), lastMonth(answerAs(replacing("/11", "/12")))),
		"each month is the last":  thisMonth(answerAs(replacing("/12", "/11"))),
		"the .puz moved":          move("/api/puz/", "/api/export/", notFound),
		"the .puz is 500":         puz(answer(http.StatusInternalServerError, "")),
		"the .puz is 204":         puz(answer(http.StatusNoContent, "")),
		"each .puz is barred":     puz(saysBarred),
		"each .puz is in a pack":  puz(saysPack),
		"each .puz needs a login": puz(answer(http.StatusForbidden, `{"statusCode":403,"message":"log in"}`)),
	}),
	group(breaksToday, map[string]edit{"this month is 404": thisMonth(notFound)}),
	group(breaksPast, map[string]edit{
		"earlier months are 500":   earlierMonths(answer(http.StatusInternalServerError, "")),
		"earlier months are blank": earlierMonths(answer(http.StatusOK, "")),
		"earlier months are this":  earlierMonths(answerAs(func(string) string { return "/dailyminis/2026/12" })),
		"earlier months lead here": earlierMonths(redirect(http.StatusFound, func(string) string { return "12" })),
	}),
	group(harmless, map[string]edit{
		"the listing redirects": move("/dailyminis/", "/minis/", redirect(308, replacing("/dailyminis/", "/minis/"))),
		"the .puz redirects":    move("/api/puz/", "/files/", redirect(302, replacing("/api/puz/", "/files/"))),
		"another content type":  puz(header("Content-Type", "application/octet-stream")),
		"no caching":            header("Cache-Control", "no-store"),
	}),
	group(unknownFails, map[string]edit{
		"we are refused":            refusal,
		"we are refused the page":   page(refusal),
		"we are refused the .puz":   puz(refusal),
		"a firewall keeps the .puz": puz(answer(http.StatusForbidden, "Forbidden")),
		"we are refused last month": lastMonth(refusal),
		"we are told to slow down":  answer(http.StatusTooManyRequests, ""),
		"our network is down":       hangUp,
		"the site moves away":       redirect(http.StatusFound, replacing("/", "http://other.test/")),
	}),
	group(unknownInPart, map[string]edit{
		"we lose the .puz":    puz(hangUp),
		"we lose last month":  lastMonth(hangUp),
		"the .puz moves away": puz(redirect(http.StatusFound, replacing("/", "http://other.test/"))),
	}),
)

var puzSamples = slices.Concat(
	group(breaksAll, map[string]edit{
		"a line before the header":  puz(prefix("\r\n")),
		"no file checksum":          puz(func(r *reply) { r.body = r.body[2:] }),
		"another signature":         puz(swap("ACROSS&DOWN", "ACROSS+DOWN")),
		"an empty file":             puz(cutAt(0)),
		"a page for a file":         puz(answer(http.StatusOK, "<html>Log in</html>")),
		"an ipuz for a file":        puz(answer(http.StatusOK, `{"version":"http://ipuz.org/v2"}`)),
		"cut off in the header":     puz(cutAt(40)),
		"cut off in the grids":      puz(cutAt(puzStrings - 1)),
		"cut off after the grids":   puz(cutAt(puzStrings)),
		"over 5 MiB":                puz(func(r *reply) { r.body = append(r.body, make([]byte, 5<<20)...) }),
		"scrambled":                 puz(setByte(0x32, 4)),
		"a side of 1":               puz(setByte(0x2c, 1)),
		"a side of 4":               puz(setByte(0x2d, 4)),
		"too few clues":             puz(setByte(0x2e, 9)),
		"colons for blocks":         colonsForDots,
		"hashes for blocks":         puz(blocksAs("#")),
		"no solution":               puz(inSolution(func([]byte) []byte { return bytes.Repeat([]byte("X"), 25) })),
		"a wrong letter":            wrongLetter,
		"blank clues":               puz(eachClue(func(string) string { return "" })),
		"clues in another order":    puz(inStrings(func(strs []string) { slices.Reverse(strs[3:]) })),
		"no copyright string":       puz(rewrite(`Copyright [^\x00]*\x00`, "")),
		"a string before the clues": puz(swap("reserved\x00", "reserved\x00Extra\x00")),
	}),
	group(impairsAll, map[string]edit{
		"no title in the .puz":  puz(inStrings(func(strs []string) { strs[0] = "" })),
		"no author in the .puz": puz(inStrings(func(strs []string) { strs[1] = "" })),
		"clues in HTML":         puz(eachClue(func(clue string) string { return "<p>" + clue + "</p>" })),
		"clues with plus signs": puz(eachClue(func(clue string) string { return strings.ReplaceAll(clue, " ", "+") })),
	}),
	group(onlyOurs, map[string]edit{
		"no checksums":         puz(func(r *reply) { clear(r.body[0x0e:0x18]) }),
		"version 3.0":          puz(setByte(0x18, '3')),
		"cut off in the notes": puz(cutEnd(5)),
		"another copyright":    puz(swap("all rights reserved", "CC BY")),
		"another flag is set":  puz(setByte(0x32, 1)),
	}),
	group(harmless, map[string]edit{
		"version 1.4":      puz(swap("2.0\x00", "1.4\x00")),
		"padding after it": puz(func(r *reply) { r.body = append(r.body, "\r\n"...) }),
	}),
)

var pageSamples = slices.Concat(
	group(onlyOurs, map[string]edit{
		"the page renames puzzle":    page(renameKey("puzzle", "crossword")),
		"the page renames clueHasts": page(renameKey("clueHasts", "trees")),
		"the page has no JSON":       page(retag(`<script id="other">`)),
		"the page is 404":            page(notFound),
		"the page is 500":            page(answer(http.StatusInternalServerError, "")),
		"we lose the page":           page(hangUp),
		"each page says pack":        page(swap(`"puzzle":`, `"packId":"x","other":`)),
	}),
	group(harmless, map[string]edit{
		"the page's tag is reordered": page(typeFirst),
		"the page has no date":        noPageDate,
		"the page has a new key":      page(swap(`"grid":`, `"theme":"dark","grid":`)),
	}),
)

// blindSamples also take away what we would hold the app's view against.
var blindSamples = slices.Concat(
	group(onlyOurs, map[string]edit{
		"no cards and no year":        all(noCards, noYear),
		"no cards and no grid":        all(noCards, noGrid),
		"no cards and a bad checksum": all(noCards, wrongChecksum),
	}),
	group(breaksAll, map[string]edit{
		"no cards and type before id":   all(noCards, typeFirst),
		"no cards and id renamed":       all(noCards, listings(renameKey("id", "uid"))),
		"no cards and days from 0":      all(noCards, daysFromZero),
		"no cards and days one behind":  all(noCards, listings(dropEntry(1)), daysFromZero),
		"no listing of ours and a mark": all(noCards, noYear, byteOrderMark),
		"no grid and a mark":            all(noGrid, byteOrderMark),
		"no grid and cut off":           all(noGrid, cutInClues),
		"no grid and colons":            all(noGrid, puz(setByte(puzSolution, ':'))),
		"no grid and each is barred":    all(noGrid, puz(saysBarred)),
		"no grid and each is a pack":    all(noGrid, puz(saysPack)),
	}),
	group(breaksPast, map[string]edit{
		"no cards and one entry skipped":    all(noCards, noTitleOnce),
		"no listing of ours and no archive": all(noCards, noYear, earlierMonths(notFound)),
	}),
	group(impairsPast, map[string]edit{"no cards and no size": all(noCards, noSize)}),
	group(unknownFails, map[string]edit{
		"no date from anywhere":      all(noCards, noYear, noPageDate),
		"no grid and a wrong letter": all(noGrid, wrongLetter),
	}),
)
