package boards_test

import (
	"testing"
	"time"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

func TestParseElapsed(t *testing.T) {
	t.Parallel()
	for _, typed := range []string{"1:31", "01:31", "0:01:31", "91", "91s", "1m31s", " 1M 31S ", "91.0"} {
		Equal(t, typed, Must(boards.ParseElapsed(typed)), 91*time.Second)
	}
	for typed, message := range map[string]string{
		"1:5":   "not a time",
		"1:60":  "not a time",
		"-91s":  "not a time",
		"1 31s": "not a time",
		"":      "not a time",
		"12.30": "12:30 or 12.30s",
		"1.31":  "write 1:31",
		"1,31":  "write 1:31",
	} {
		Fails(t, errorOf(boards.ParseElapsed(typed)), message)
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
