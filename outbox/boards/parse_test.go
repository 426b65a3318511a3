package boards_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

func TestParseElapsed(t *testing.T) {
	for _, typed := range []string{"1:31", "01:31", "0:01:31", "91", "91s", "1m31s", " 1M 31S ", "91.0"} {
		Equal(t, typed, Must(boards.ParseElapsed(typed)), 91*time.Second)
	}
	for typed, message := range map[string]string{"1:5": "not a time", "1:60": "not a time", "-91s": "not a time", "1 31s": "not a time", "": "not a time", "12.30": "12:30 or 12.30s"} {
		_, err := boards.ParseElapsed(typed)
		Fails(t, err, message)
	}
}

const body = `{"sourceId":"crosshare_daily_mini","sourcePuzzleId":"é","publishedOn":"2026-12-15","completedAt":"2026-12-15T11:00:00.000000Z","elapsedMs":9.1e4,"completionType":"clean"}`

func TestReadResults(t *testing.T) {
	want := Must(boards.ReadResults(strings.NewReader(body)))
	Equal(t, "elapsed", want[0].ElapsedMs, 91000)
	for name, file := range map[string]string{
		"array":   "[\n" + body + ",\n" + body + "\n]\n",
		"lines":   body + "\n\n" + body,
		"Notepad": "\uFEFF" + body + "\r\n" + body + "\r\n",
		"UTF-16":  Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(body + body)),
	} {
		Equal(t, name, Must(boards.ReadResults(strings.NewReader(file))), append(want, want...))
	}
	for file, message := range map[string]string{
		"":                      "empty",
		body + "\n" + body[:50]: "record 2, at line 2: not valid JSON",
		"[" + body:              "expected the list to end",
		"[" + body + ",\n7]":    "record 2, at line 2: expected a result object",
		strings.Replace(body, "9.1e4", `"91"`, 1):    "elapsedMs cannot be a JSON string",
		strings.Replace(body, ".000000Z", "", 1):     "not a time with a zone",
		strings.Replace(body, "é", "\xe9", 1):        "save it as UTF-8",
		strings.Replace(body, `12-15"`, `12-32"`, 1): "publishedOn",
	} {
		_, err := boards.ReadResults(strings.NewReader(file))
		Fails(t, err, message)
	}
}

func FuzzTimes(f *testing.F) {
	for _, seed := range []string{"1:31", "1m 31s", "91.5", "2026-11-20 07:30+01:00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if elapsed, err := boards.ParseElapsed(typed); err == nil && elapsed >= time.Second {
			Equal(t, "elapsed again", Must(boards.ParseElapsed(elapsed.String())), elapsed)
		}
		if instant, err := boards.ParseInstant(typed); err == nil {
			Equal(t, "instant again", Must(boards.ParseInstant(instant.Format(time.RFC3339Nano))), instant)
		}
	})
}

func FuzzReadResults(f *testing.F) {
	f.Add([]byte(body))
	f.Add([]byte("[" + body + "]"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if results, err := boards.ReadResults(bytes.NewReader(file)); err == nil {
			Equal(t, "results again", Must(boards.ReadResults(bytes.NewReader(Must(json.Marshal(results))))), results)
		}
	})
}
