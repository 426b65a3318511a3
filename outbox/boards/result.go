package boards

import (
	"strings"
	"time"
	"unicode"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Source is the only source that Boards ranks.
const Source = "crosshare_daily_mini"

// Completion is how a solve ended.
type Completion string

// The completions.
const (
	Clean    Completion = "clean"
	Checked  Completion = "checked"
	Hinted   Completion = "hinted"
	Revealed Completion = "revealed"
	Unsolved Completion = "unsolved"
)

// ParseCompletion reads a completion in any case.
func ParseCompletion(s string) (Completion, error) {
	completion := Completion(strings.ToLower(trim(s)))
	switch completion {
	case Clean, Checked, Hinted, Revealed, Unsolved:
		return completion, nil
	}
	return "", fail.Usage("completionType must be clean, checked, hinted, revealed or unsolved, not %.20q", s)
}

// Result is the body of POST /results.
type Result struct {
	SourceID string `json:"sourceId"`
	// SourcePuzzleID is Crosshare's id. It or PublishedOn may be left to the [Registry].
	SourcePuzzleID string      `json:"sourcePuzzleId"`
	PuzzleTitle    string      `json:"puzzleTitle,omitempty"`
	PublishedOn    puzzle.Date `json:"publishedOn,omitzero"`
	CompletedAt    time.Time   `json:"completedAt"`
	ElapsedMs      int64       `json:"elapsedMs"`
	CompletionType Completion  `json:"completionType"`
	// CleanSolveEligible must be true for a clean solve to be ranked.
	CleanSolveEligible bool `json:"cleanSolveEligible"`
	// IDFromDate is set on a queued result whose id came from the [Registry].
	// Until it is delivered, it follows any correction of that day's id. The
	// field is not sent, and is ignored in a result that is submitted.
	IDFromDate bool `json:"idFromDate,omitempty"`
}

// NewResult returns the result of a solve, ranked if it was clean.
func NewResult(
	id string, published puzzle.Date, completion Completion, elapsed time.Duration, completedAt time.Time,
) Result {
	return Result{
		SourceID:           Source,
		SourcePuzzleID:     id,
		PublishedOn:        published,
		CompletedAt:        completedAt,
		ElapsedMs:          elapsed.Milliseconds(),
		CompletionType:     completion,
		CleanSolveEligible: completion == Clean,
	}
}

// PayloadVersion implements [outbox.Versioned].
func (Result) PayloadVersion() int { return 1 }

// trim follows the server's JavaScript, which strips U+FEFF and keeps U+0085.
func trim(s string) string {
	return strings.TrimFunc(s, func(r rune) bool {
		return r == '\uFEFF' || (unicode.IsSpace(r) && r != '\u0085')
	})
}
