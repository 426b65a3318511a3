package canary

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

const (
	// passageLength is how many letters in a row of a grid or clue give it away.
	passageLength = 12
	// shortestCaseless is the shortest answer that is hidden in lower case too.
	// Hiding shorter ones would take words such as "not" out of messages.
	shortestCaseless = 4
	// maxJSONDepth is deeper than a rendered clue lies in a page.
	maxJSONDepth = 32

	scrubbed = "[…]"
)

var (
	// encodedBytes matches a long run of base64, of hex, or of bytes as numbers.
	encodedBytes = regexp.MustCompile(`[A-Za-z0-9+/]{100,}=*|(?:\b(?:0x)?[0-9a-fA-F]{1,4}[, ]+){16,}`)
	// escapeCode matches what JSON writes for a character, whose letters are no part of the text.
	escapeCode = regexp.MustCompile(`\\u[0-9a-fA-F]{4}|\\[nrt]`)
)

// scrubber takes the grids and clues of a recording out of a text. It compares
// only letters and digits, so that "H E A R T" and ["H","E","A","R","T"] are
// both HEART. It reads responses loosely, since a command fails on just the day
// that they cannot be parsed.
type scrubber struct {
	// passages has each run of passageLength letters in a grid or clue.
	passages map[string]bool
	// words has the answers and clues that are shorter than that.
	words map[string]bool
	// public is the listings' text, which has the ids and titles that a report may name.
	public []byte
}

func newScrubber(recording *evidence.Recording) *scrubber {
	s := &scrubber{passages: map[string]bool{}, words: map[string]bool{}}
	var others []evidence.Exchange
	for _, exchange := range recording.Exchanges {
		if strings.Contains(exchange.URL, listingPrefix) {
			s.public = append(s.public, exchange.Body...)
		} else if exchange.Status/100 == http.StatusOK/100 {
			others = append(others, exchange)
		}
	}
	for _, exchange := range others {
		s.learnBody(exchange.Body)
	}
	return s
}

func (s *scrubber) learnBody(body []byte) {
	data := body
	if script, ok := pagedata.Find(body); ok {
		data = script.Data
	}
	if document, err := pagedata.Parse(data); err == nil {
		s.learnJSON(document, 0)
		return
	}
	if file := fromPuzHeader(body); file != nil {
		s.learnPuz(file)
		return
	}
	s.learn(string(data)) // of an unknown format, all is secret
}

func (s *scrubber) learnPuz(file []byte) {
	width := int(file[puzWidthAt])
	size := width * int(file[puzHeightAt])
	rest := file[puzHeaderSize:]
	var cells []string
	for _, letter := range rest[:min(size, len(rest))] {
		cells = append(cells, string(rune(letter)))
	}
	s.learnGrid(cells, width)
	for text := range bytes.SplitSeq(rest[min(2*size, len(rest)):], []byte{0}) {
		s.learnUnlessPublic(string(text))
	}
}

func (s *scrubber) learnJSON(value gjson.Result, depth int) {
	if value.Type == gjson.String {
		s.learnUnlessPublic(value.Str)
	}
	if value.Type != gjson.JSON || depth == maxJSONDepth {
		return
	}
	for key, part := range value.All() {
		switch {
		case key.Str == "translation" || key.Str == "type" || key.Str == "tagName":
			// These hold the site's own words, which a message may well share.
		case isGrid(part):
			var cells []string
			for cell := range part.Values() {
				cells = append(cells, cell.Str)
			}
			s.learnGrid(cells, int(value.Get("size.cols").Int()))
		default:
			s.learnJSON(part, depth+1)
		}
	}
}

// isGrid reports whether a value is an array of cells, of which some hold one letter.
func isGrid(value gjson.Result) bool {
	isLetter := func(cell gjson.Result) bool { return len([]rune(cell.Str)) == 1 }
	return value.IsArray() && slices.ContainsFunc(value.Array(), isLetter)
}

// learnGrid learns the cells in order, each row and column, and each answer in those.
func (s *scrubber) learnGrid(cells []string, width int) {
	s.learn(strings.Join(cells, ""))
	if width <= 0 || width > len(cells) {
		return
	}
	rows := make([]string, len(cells)/width+1)
	columns := make([]string, width)
	for i, cell := range cells {
		rows[i/width] += cell
		columns[i%width] += cell
	}
	for _, line := range slices.Concat(rows, columns) {
		s.learn(line)
		for _, answer := range strings.FieldsFunc(line, func(r rune) bool { return r == '.' || r == ':' }) {
			s.learn(answer)
		}
	}
}

func (s *scrubber) learnUnlessPublic(text string) {
	if !bytes.Contains(s.public, []byte(`"`+text+`"`)) {
		s.learn(text)
	}
}

func (s *scrubber) learn(secret string) {
	letters := upperCase(lettersOf(secret))
	if len(letters) > 1 && len(letters) < passageLength {
		s.words[string(letters)] = true
	}
	for start := 0; start+passageLength <= len(letters); start++ {
		s.passages[string(letters[start:start+passageLength])] = true
	}
}

// letter is a letter or digit, and its place in a text.
type letter struct {
	rune       rune
	start, end int
}

func lettersOf(text string) []letter {
	blank := func(code string) string { return strings.Repeat(" ", len(code)) }
	var letters []letter
	for at, r := range escapeCode.ReplaceAllStringFunc(text, blank) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			letters = append(letters, letter{rune: r, start: at, end: at + utf8.RuneLen(r)})
		}
	}
	return letters
}

func upperCase(letters []letter) []rune {
	runes := make([]rune, len(letters))
	for i, letter := range letters {
		runes[i] = unicode.ToUpper(letter.rune)
	}
	return runes
}

// scrub replaces each stretch of text that gives something away.
func (s *scrubber) scrub(text string) string {
	text = encodedBytes.ReplaceAllString(text, scrubbed)
	letters := lettersOf(text)
	isSecret := s.findSecrets(letters)

	var safe strings.Builder
	done := 0
	for i, letter := range letters {
		if !isSecret[i] {
			continue
		}
		continuesSecret := i > 0 && isSecret[i-1]
		if !continuesSecret {
			safe.WriteString(text[done:letter.start] + scrubbed)
		}
		done = letter.end
	}
	return safe.String() + text[done:]
}

// findSecrets says of each letter whether it is part of a secret.
func (s *scrubber) findSecrets(letters []letter) []bool {
	upper := upperCase(letters)
	isSecret := make([]bool, len(letters))
	for start := range letters {
		for end := start + 2; end <= min(start+passageLength, len(letters)); end++ {
			run := string(upper[start:end])
			if s.passages[run] || s.words[run] && standsAsWord(letters, start, end) {
				for i := start; i < end; i++ {
					isSecret[i] = true
				}
			}
		}
	}
	return isSecret
}

// standsAsWord reports whether letters[start:end] may be an answer, and not a
// part of a longer word or a short word of prose.
func standsAsWord(letters []letter, start, end int) bool {
	joinsPrevious := start > 0 && letters[start-1].end == letters[start].start
	joinsNext := end < len(letters) && letters[end-1].end == letters[end].start
	if joinsPrevious || joinsNext {
		return false
	}
	isLower := func(l letter) bool { return unicode.IsLower(l.rune) }
	return end-start >= shortestCaseless || !slices.ContainsFunc(letters[start:end], isLower)
}
