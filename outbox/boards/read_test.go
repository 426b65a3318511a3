package boards_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/miniwatch/miniwatch"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

const body = `{"sourceId":"crosshare_daily_mini","sourcePuzzleId":"é","publishedOn":"2026-12-15",` +
	`"completedAt":"2026-12-15T11:00:00.000000Z","elapsedMs":9.1e4,"completionType":"clean"}`

func read(file string) ([]boards.Result, error) { return boards.ReadResults(strings.NewReader(file)) }

func TestReadResults(t *testing.T) {
	t.Parallel()
	one := Must(read(body))[0]
	Equal(t, "elapsed", one.ElapsedMs, 91000)
	for name, file := range map[string]string{
		"array":   " \n[\n" + body + ",\n" + body + "\n]\n",
		"lines":   body + "\n\n" + body,
		"Notepad": "\uFEFF" + body + "\r\n" + body + "\r\n",
		"UTF-16":  Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(body + body)),
	} {
		Equal(t, name, Must(read(file)), []boards.Result{one, one})
		trickled := Must(boards.ReadResults(iotest.OneByteReader(strings.NewReader(file))))
		Equal(t, name+", a byte at a time", trickled, []boards.Result{one, one})
	}
	Equal(t, "an empty array", Must(read("[ ]")), []boards.Result{})
}

func TestReadResultsSaysWhatIsWrongAndWhere(t *testing.T) {
	t.Parallel()
	with := func(old, replacement string) string { return strings.Replace(body, old, replacement, 1) }
	manyLines := strings.Repeat(body+"\n", 100)
	for _, tt := range []struct{ file, message string }{
		{file: "", message: "empty"},
		{file: body + "\n" + body[:50], message: "record 2, at line 2: not valid JSON"},
		{file: "[" + body, message: "expected the list to end"},
		{file: "[" + body + "}", message: "expected the list to end"},
		{file: "[" + body + "]\n[" + body + "]", message: "record 2, at line 2: expected the list to end"},
		{file: body + "\n]", message: "record 2, at line 2: expected the list to end"},
		{file: "[" + body + ",\n7]", message: "record 2, at line 2: expected a result object"},
		{file: "[" + body + ",\n]", message: "record 2, at line 2: not valid JSON"},
		{file: manyLines + "\n{\n}\n" + manyLines, message: "record 101, at line 102: elapsedMs is missing"},
		{file: with("9.1e4", `"91"`), message: "elapsedMs cannot be a JSON string"},
		{file: with(".000000Z", ""), message: "not a time with a zone"},
		{file: with("é", "\xe9"), message: "save it as UTF-8"},
		{file: with(`12-15"`, `12-32"`), message: "publishedOn"},
		{file: body + "\n" + with("é", strings.Repeat("x", 3<<20)), message: "record 2, at line 2: it is over 1 MB"},
	} {
		_, err := read(tt.file)
		Fails(t, err, tt.message)
		Equal(t, "kind of "+tt.message, miniwatch.KindOf(err), miniwatch.Invalid)
	}
}

func TestFailedReadIsNotTheEndOfTheFile(t *testing.T) {
	t.Parallel()
	for _, start := range []string{"", body + "\n", body[:50], "[" + body + "]"} {
		_, err := boards.ReadResults(io.MultiReader(strings.NewReader(start), iotest.ErrReader(context.Canceled)))
		Equal(t, "the cause after "+start, errors.Is(err, context.Canceled), true)
	}
}

func TestScanResultsReadsOnlyAsFarAsItIsAsked(t *testing.T) {
	t.Parallel()
	file := strings.NewReader("[" + strings.Repeat(body+",", 10_000))
	for _, err := range boards.ScanResults(file) {
		OK(t, err)
		break
	}
	Equal(t, "most is unread", int64(file.Len()) > file.Size()*9/10, true)
}

func FuzzReadResults(f *testing.F) {
	f.Add([]byte(body))
	f.Add([]byte("[" + body + "]"))
	f.Fuzz(func(t *testing.T, file []byte) {
		if results, err := boards.ReadResults(bytes.NewReader(file)); err == nil {
			Equal(t, "results again", Must(read(string(Must(json.Marshal(results))))), results)
		}
	})
}
