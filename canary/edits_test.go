package canary_test

import (
	"bytes"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
)

// clientFor returns a client of a site whose clock stands at an RFC 3339 time.
func clientFor(site http.Handler, at string) *scraper.Client {
	return Must(scraper.New(scraper.Config{
		BaseURL:   "http://site.test",
		Pace:      scraper.NoPace,
		NoRetry:   true,
		Now:       NewClock(at).Now,
		Transport: fixtures.Network{"site.test": site},
	}))
}

// The stand-in's paths for its mini at the time of the recordings.
const (
	todaysPuz  = "/api/puz/madeUpMiniOf20261215"
	todaysPage = "/crosswords/madeUpMiniOf20261215/seaside-game"
)

func standIn() *fixtures.Crosshare { return fixtures.NewCrosshare(NewClock(RecordedAt).Now) }

// forCrosscue returns the default check of a site, at the time of the recordings.
func forCrosscue(site http.Handler) canary.Crosshare {
	return canary.Crosshare{Client: clientFor(site, RecordedAt), Contract: contract.Crosscue()}
}

// withToday returns a stand-in whose mini for today is p.
func withToday(p fixtures.Puzzle) *fixtures.Crosshare {
	site := standIn()
	site.Publish(Time(RecordedAt), p)
	return site
}

// untimed returns a verdict without what differs between two runs of one check.
func untimed(verdict canary.Verdict) canary.Verdict {
	verdict.Stages = slices.Clone(verdict.Stages)
	for i := range verdict.Stages {
		verdict.Stages[i].DurationMs = 0
	}
	verdict.Evidence = nil
	return verdict
}

// reply is a site's answer, on its way to the client.
type reply struct {
	path   string
	status int
	header http.Header
	body   []byte
	// ask returns the unedited answer to another path.
	ask func(path string) *reply
}

// edit is a change to a site.
type edit func(*reply)

func edited(site http.Handler, change edit) http.Handler {
	var ask func(string) *reply
	ask = func(path string) *reply {
		req := httptest.NewRequest(http.MethodGet, path, nil)
		req.Header.Set("User-Agent", "test")
		answer := httptest.NewRecorder()
		site.ServeHTTP(answer, req)
		answer.Header().Del("Content-Length")
		answer.Header().Del("Transfer-Encoding")
		return &reply{path: path, status: answer.Code, header: answer.Header(), body: answer.Body.Bytes(), ask: ask}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r := ask(req.URL.Path)
		change(r)
		maps.Copy(w.Header(), r.header)
		w.WriteHeader(r.status)
		_, _ = w.Write(r.body)
	})
}

// mustChange fails the test unless the edit changes some answer.
func mustChange(t *testing.T, change edit) edit {
	hasChanged := false
	t.Cleanup(func() { Equal(t, "the edit changed an answer", hasChanged, true) })
	return func(r *reply) {
		before := *r
		before.body = bytes.Clone(r.body)
		before.header = r.header.Clone()
		defer func() {
			isSame := before.status == r.status && bytes.Equal(before.body, r.body)
			if !isSame || !maps.EqualFunc(before.header, r.header, slices.Equal) {
				hasChanged = true
			}
		}()
		change(r)
		hasChanged = hasChanged || r.status == 0
	}
}

func all(edits ...edit) edit {
	return func(r *reply) {
		for _, change := range edits {
			change(r)
		}
	}
}

func at(prefix string, edits ...edit) edit {
	return func(r *reply) {
		if strings.HasPrefix(r.path, prefix) {
			all(edits...)(r)
		}
	}
}

func listings(edits ...edit) edit  { return at("/dailyminis/", edits...) }
func thisMonth(edits ...edit) edit { return at("/dailyminis/2026/12", edits...) }
func lastMonth(edits ...edit) edit { return at("/dailyminis/2026/11", edits...) }
func page(edits ...edit) edit      { return at("/crosswords/", edits...) }
func puz(edits ...edit) edit       { return at("/api/puz/", edits...) }

func earlierMonths(edits ...edit) edit {
	return listings(func(r *reply) {
		if r.path != "/dailyminis/2026/12" {
			all(edits...)(r)
		}
	})
}

// swap replaces each occurrence of a text.
func swap(old, replacement string) edit {
	return func(r *reply) { r.body = bytes.ReplaceAll(r.body, []byte(old), []byte(replacement)) }
}

// rewrite replaces each match of a regular expression.
func rewrite(pattern, replacement string) edit {
	compiled := regexp.MustCompile(pattern)
	return func(r *reply) { r.body = compiled.ReplaceAll(r.body, []byte(replacement)) }
}

// shift adds to the number that is the pattern's second group of three.
func shift(pattern string, by int) edit {
	compiled := regexp.MustCompile(pattern)
	return func(r *reply) {
		r.body = compiled.ReplaceAllFunc(r.body, func(match []byte) []byte {
			groups := compiled.FindSubmatch(match)
			number := Must(strconv.Atoi(string(groups[2])))
			return slices.Concat(groups[1], []byte(strconv.Itoa(number+by)), groups[3])
		})
	}
}

func renameKey(old, replacement string) edit { return swap(`"`+old+`":`, `"`+replacement+`":`) }

// setString gives another JSON value to each key of that name that has a string.
func setString(key, value string) edit {
	return rewrite(`"`+key+`":"(?:[^"\\]|\\.)*"`, `"`+key+`":`+value)
}

// inEntry makes edits to the JSON entry of one day.
func inEntry(day int, edits ...edit) edit {
	entry := regexp.MustCompile(`\[` + strconv.Itoa(day) + `,\{.*?,(?:true|false)\]`)
	return func(r *reply) {
		r.body = entry.ReplaceAllFunc(r.body, func(match []byte) []byte {
			part := reply{body: match}
			all(edits...)(&part)
			return part.body
		})
	}
}

func dropEntry(day int) edit {
	return all(inEntry(day, rewrite(`.+`, "DROPPED")), rewrite(`DROPPED,|,DROPPED`, ""))
}

const usualTag = `<script id="__NEXT_DATA__" type="application/json">`

func retag(tag string) edit { return swap(usualTag, tag) }

func prefix(text string) edit {
	return func(r *reply) { r.body = append([]byte(text), r.body...) }
}

func header(name, value string) edit { return func(r *reply) { r.header.Set(name, value) } }

func answer(status int, body string) edit {
	return func(r *reply) {
		r.status = status
		r.body = []byte(body)
	}
}

func redirect(status int, location func(path string) string) edit {
	return func(r *reply) { all(answer(status, ""), header("Location", location(r.path)))(r) }
}

// answerAs gives the answer that another path gets.
func answerAs(other func(path string) string) edit {
	return func(r *reply) {
		source := r.ask(other(r.path))
		r.status = source.status
		r.header = source.header
		r.body = source.body
	}
}

func replacing(old, replacement string) func(string) string {
	return func(path string) string { return strings.Replace(path, old, replacement, 1) }
}

// move serves a route under a new prefix, and lets left answer at the old one.
func move(old, replacement string, left edit) edit {
	return all(at(old, left), at(replacement, answerAs(replacing(replacement, old))))
}

func hangUp(r *reply) {
	r.status = 0
	panic(http.ErrAbortHandler)
}

// Offsets in the .puz file of a 5×5 puzzle.
const (
	puzSolution = 0x34
	puzStrings  = puzSolution + 2*25
	// puzMiddle is the centre cell, which is not a block.
	puzMiddle = puzSolution + 12
)

func setByte(offset int, value byte) edit { return func(r *reply) { r.body[offset] = value } }

func cutAt(length int) edit { return func(r *reply) { r.body = r.body[:length] } }

func cutEnd(length int) edit { return func(r *reply) { r.body = r.body[:len(r.body)-length] } }

func inSolution(change func([]byte) []byte) edit {
	return func(r *reply) { copy(r.body[puzSolution:], change(r.body[puzSolution:puzSolution+25])) }
}

func blocksAs(mark string) edit {
	return inSolution(func(cells []byte) []byte { return bytes.ReplaceAll(cells, []byte("."), []byte(mark)) })
}

// inStrings edits a .puz file's title, author, copyright and clues.
func inStrings(change func(strs []string)) edit {
	return func(r *reply) {
		strs := strings.Split(string(r.body[puzStrings:]), "\x00")
		change(strs[:3+10])
		r.body = append(r.body[:puzStrings], strings.Join(strs, "\x00")...)
	}
}

func eachClue(change func(string) string) edit {
	return inStrings(func(strs []string) {
		for i := 3; i < len(strs); i++ {
			strs[i] = change(strs[i])
		}
	})
}

func stamp(t time.Time) string { return t.Format(time.RFC3339) }
