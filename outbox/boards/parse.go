package boards

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// MaxFileSize is the most that [ReadResults] reads.
const MaxFileSize = 256 << 20

var (
	stopwatch = regexp.MustCompile(`^(?:(?:(\d+):([0-5]\d)|(\d+)):([0-5]\d(?:\.\d+)?)|(\d+(?:\.\d+)?))$`)
	// A time such as 12.30 may be meant as minutes and seconds.
	dottedMinutes = regexp.MustCompile(`^\d+\.[0-5]\d$`)
)

// ParseElapsed reads a solving time: 1:31, 1:01:31, 91, 91s or 1m31s.
func ParseElapsed(s string) (time.Duration, error) {
	typed := strings.ToLower(strings.TrimSpace(s))
	if dottedMinutes.MatchString(typed) {
		return 0, fmt.Errorf("the time %.30q is ambiguous; write %s or %ss", s, strings.Replace(typed, ".", ":", 1), typed)
	}
	if m := stopwatch.FindStringSubmatch(typed); m != nil {
		typed = "0" + m[1] + "h0" + m[2] + m[3] + "m" + m[4] + m[5] + "s"
	}
	elapsed, err := time.ParseDuration(unitSpace.ReplaceAllString(typed, "$1"))
	if err != nil || elapsed < 0 {
		return 0, fmt.Errorf("%.30q is not a time; write it as 1:31, 91, 91s or 1m31s", s)
	}
	return elapsed, nil
}

var unitSpace = regexp.MustCompile(` *([hms]) *`)

// ParseInstant reads an RFC 3339 time, also with a space for its T, with no
// seconds, or with no colon in its offset. One with no zone is an error.
func ParseInstant(s string) (time.Time, error) {
	typed := strings.Replace(strings.ToUpper(strings.TrimSpace(s)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, typed); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.50q is not a time with a zone; write it as 2026-11-20T07:30:00Z or 2026-11-20T08:30:00+01:00", s)
}

// ReadResults reads request bodies: one, an array, or one a line. The Crosscue
// app's stored outbox is such an array. One bad record is an error that gives
// its position.
func ReadResults(r io.Reader) ([]Result, error) {
	data, err := io.ReadAll(io.LimitReader(text.Decode(r), MaxFileSize+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > MaxFileSize:
		return nil, fmt.Errorf("it is over %d MB; split it", MaxFileSize>>20)
	case !utf8.Valid(data):
		return nil, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	results, decoder := []Result{}, json.NewDecoder(bytes.NewReader(data))
	fail := func(start int64, err error) ([]Result, error) {
		skipped := len(data) - len(bytes.TrimLeft(data[start:], ", \t\r\n"))
		return nil, fmt.Errorf("record %d, at line %d: %w", len(results)+1, 1+bytes.Count(data[:skipped], []byte("\n")), err)
	}
	inArray := bytes.HasPrefix(bytes.TrimSpace(data), []byte("["))
	if inArray {
		_, _ = decoder.Token()
	}
	for decoder.More() {
		start := decoder.InputOffset()
		result, err := decodeResult(decoder)
		if err != nil {
			return fail(start, err)
		}
		results = append(results, result)
	}
	if rest := string(bytes.TrimSpace(data[decoder.InputOffset():])); inArray && rest != "]" || !inArray && rest != "" {
		return fail(decoder.InputOffset(), fmt.Errorf("expected the list to end here, found %.30q", rest))
	}
	if !inArray && len(results) == 0 {
		return nil, errors.New("it is empty; expected a result as JSON")
	}
	return results, nil
}

func decodeResult(decoder *json.Decoder) (Result, error) {
	var body struct {
		Result
		PublishedOn *string  `json:"publishedOn"`
		CompletedAt string   `json:"completedAt"`
		ElapsedMs   *float64 `json:"elapsedMs"`
	}
	err := decoder.Decode(&body)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return Result{}, fmt.Errorf("expected a result object, found %s", wrong.Value)
		}
		return Result{}, fmt.Errorf("%s cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Result."), wrong.Value)
	}
	if err != nil {
		return Result{}, fmt.Errorf("not valid JSON: %w", err)
	}
	result := body.Result
	if body.ElapsedMs == nil {
		return Result{}, errors.New("elapsedMs is missing; give the solving time in milliseconds")
	}
	result.ElapsedMs = int64(max(min(*body.ElapsedMs, 1<<53), -1))
	if result.CompletedAt, err = ParseInstant(body.CompletedAt); err != nil {
		return Result{}, fmt.Errorf("completedAt: %w", err)
	}
	if body.PublishedOn != nil {
		if result.PublishedOn, err = puzzle.ParseDate(*body.PublishedOn); err != nil {
			return Result{}, fmt.Errorf("publishedOn: %w", err)
		}
	}
	return result, nil
}
