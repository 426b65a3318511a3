package canary

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

const (
	// maxJSONDepth is deeper than a rendered clue lies in a page.
	maxJSONDepth = 32
	// stringsBeforeClues are a .puz file's title, author and copyright.
	stringsBeforeClues = 3
)

// siteWordKeys hold the site's own words, which a message may well share.
var siteWordKeys = []string{"translation", "type", "tagName", "query"}

// secretsOf returns the grids, answers and clues in a recording, among other
// texts that may be such. It reads responses loosely, since a command fails on
// just the day that they cannot be parsed.
func secretsOf(recording *evidence.Recording) []string {
	finder := secretFinder{public: map[string]bool{}}
	for _, exchange := range recording.Exchanges {
		if strings.Contains(exchange.URL, listingPrefix) {
			for quoted := range bytes.SplitSeq(exchange.Body, []byte(`"`)) {
				finder.public[string(quoted)] = true
			}
		}
	}
	for _, exchange := range recording.Exchanges {
		if exchange.Status >= http.StatusOK && exchange.Status < http.StatusMultipleChoices {
			finder.readBody(exchange)
		}
	}
	return finder.secrets
}

type secretFinder struct {
	// public has the listings' texts, such as ids and titles, which a report may name.
	public  map[string]bool
	secrets []string
}

func (f *secretFinder) readBody(exchange evidence.Exchange) {
	data := exchange.Body
	if script, ok := pagedata.Find(data); ok {
		data = script.Data
	}
	document, err := pagedata.Parse(data)
	file := fromPuzHeader(exchange.Body)
	switch {
	case err == nil:
		f.readJSON(document, false, 0)
	case file != nil:
		f.readPuz(file)
	case !strings.Contains(exchange.URL, listingPrefix):
		f.secrets = append(f.secrets, string(data)) // in an unknown format, any part may be a clue
	}
}

func (f *secretFinder) readPuz(file []byte) {
	width := int(file[puzWidthAt])
	size := width * int(file[puzHeightAt])
	rest := file[puzHeaderSize:]
	var cells []string
	for _, letter := range rest[:min(size, len(rest))] {
		cells = append(cells, string(rune(letter)))
	}
	f.readGrid(cells, width)

	position := 0
	for text := range bytes.SplitSeq(rest[min(2*size, len(rest)):], []byte{0}) {
		f.readText(string(text), position >= stringsBeforeClues)
		position++
	}
}

func (f *secretFinder) readText(text string, isClue bool) {
	if text != "" && (isClue || !f.public[text]) {
		f.secrets = append(f.secrets, text)
	}
}

func (f *secretFinder) readJSON(value gjson.Result, isClue bool, depth int) {
	f.readText(value.Str, isClue)
	if value.Type != gjson.JSON || depth == maxJSONDepth {
		return
	}
	for key, part := range value.All() {
		if slices.Contains(siteWordKeys, key.Str) {
			continue
		}
		if cells := cellsOf(part); cells != nil {
			f.readGrid(cells, int(value.Get("size.cols").Int()))
			continue
		}
		f.readJSON(part, isClue || strings.Contains(strings.ToLower(key.Str), "clue"), depth+1)
	}
}

// cellsOf returns the strings of an array in which most are one letter, or else nil.
func cellsOf(value gjson.Result) []string {
	if !value.IsArray() {
		return nil
	}
	var cells []string
	letters := 0
	for cell := range value.Values() {
		cells = append(cells, cell.Str)
		if utf8.RuneCountInString(cell.Str) == 1 {
			letters++
		}
	}
	if 2*letters <= len(cells) {
		return nil
	}
	return cells
}

// readGrid takes the cells in order, each row and column, and each answer in those.
func (f *secretFinder) readGrid(cells []string, width int) {
	f.secrets = append(f.secrets, strings.Join(cells, ""))
	if width <= 0 || width > len(cells) {
		return
	}
	columns := make([][]string, width)
	for i, cell := range cells {
		columns[i%width] = append(columns[i%width], cell)
	}
	isBlock := func(r rune) bool { return r == '.' || r == ':' }
	for _, lineCells := range slices.AppendSeq(columns, slices.Chunk(cells, width)) {
		line := strings.Join(lineCells, "")
		f.secrets = append(f.secrets, line)
		f.secrets = append(f.secrets, strings.FieldsFunc(line, isBlock)...)
	}
}
