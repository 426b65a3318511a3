package canary

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// passageLength is how many letters in a row of a grid or clue give it away.
	passageLength = 12
	// shortestCaseless is the shortest answer that is hidden in lower case too.
	// Hiding shorter ones would take words such as "not" out of messages.
	shortestCaseless = 4

	scrubbed = "[…]"
)

var (
	// base64Run matches a line or a long run of base64 or hex, and byteList bytes as numbers.
	base64Run = regexp.MustCompile(`(?m)^[A-Za-z0-9+/]{60,}$|[A-Za-z0-9+/]{100,}`)
	byteList  = regexp.MustCompile(`(?:\b(?:0x)?[[:xdigit:]]{1,4}[, ]+){16,}`)
	// escapeCode matches what JSON writes for a character, whose letters are no part of the text.
	escapeCode = regexp.MustCompile(`\\u[0-9a-fA-F]{4}|\\[nrt]`)
)

// scrub replaces each stretch of text that gives away a secret, or a passage of
// one. It compares only letters and digits, so that "H E A R T" and
// ["H","E","A","R","T"] are both HEART.
func scrub(text string, secrets []string) string {
	text = base64Run.ReplaceAllString(text, scrubbed)
	text = byteList.ReplaceAllString(text, scrubbed)
	letters := lettersOf(text)
	isSecret := findSecrets(letters, secrets)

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

// letter is a letter or digit, and its place in a text.
type letter struct {
	rune       rune
	start, end int
}

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func lettersOf(text string) []letter {
	blank := func(code string) string { return strings.Repeat(" ", len(code)) }
	var letters []letter
	for at, r := range escapeCode.ReplaceAllStringFunc(text, blank) {
		if isLetterOrDigit(r) {
			letters = append(letters, letter{rune: r, start: at, end: at + utf8.RuneLen(r)})
		}
	}
	return letters
}

// findSecrets says of each letter whether it is part of a secret.
func findSecrets(letters []letter, secrets []string) []bool {
	runs := runsOf(letters)
	isSecret := make([]bool, len(letters))
	hide := func(run []rune) {
		for _, start := range runs[string(run)] {
			for i := range run {
				isSecret[start+i] = true
			}
		}
		delete(runs, string(run))
	}
	for _, secret := range secrets {
		bare := slices.DeleteFunc([]rune(strings.ToUpper(secret)), func(r rune) bool { return !isLetterOrDigit(r) })
		if len(bare) < passageLength {
			hide(bare)
		}
		for start := 0; start+passageLength <= len(bare); start++ {
			hide(bare[start : start+passageLength])
		}
	}
	return isSecret
}

// runsOf returns, in capitals, each passage and each run that may be a whole
// answer, with the places where it starts.
func runsOf(letters []letter) map[string][]int {
	upper := make([]rune, len(letters))
	for i, letter := range letters {
		upper[i] = unicode.ToUpper(letter.rune)
	}
	runs := map[string][]int{}
	for start := range letters {
		for end := start + 2; end <= min(start+passageLength, len(letters)); end++ {
			if end-start == passageLength || standsAsWord(letters, start, end) {
				run := string(upper[start:end])
				runs[run] = append(runs[run], start)
			}
		}
	}
	return runs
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
