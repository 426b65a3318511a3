package backup_test

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

var errDamaged = &miniwatch.StorageError{Path: "a.db", Cause: miniwatch.Damaged, Err: errors.New("a bad page")}

// list is a store of one kind of record. It refuses the record "bad".
type list struct {
	kind    string
	records []string
	// failsAt names the method that meets damage. Export does so after its records.
	failsAt string
}

func (l *list) Export(_ context.Context, emit func(string, []byte) error) error {
	for _, record := range l.records {
		if err := emit(l.kind, []byte(record)); err != nil {
			return err
		}
	}
	return l.failure("Export")
}

func (l *list) Check(_ context.Context, _ string, record []byte) error {
	if string(record) == `"bad"` {
		return errors.New("a bad record")
	}
	return l.failure("Check")
}

func (l *list) Import(_ context.Context, _ string, records [][]byte) (int, error) {
	if err := l.failure("Import"); err != nil {
		return 0, err
	}
	for _, record := range records {
		l.records = append(l.records, string(record))
	}
	return len(records), nil
}

func (l *list) failure(method string) error {
	if l.failsAt == method {
		return errDamaged
	}
	return nil
}

func partsOf(lists ...*list) (parts []backup.Part) {
	for _, l := range lists {
		part := backup.Part{Name: l.kind, Kinds: []string{l.kind}, Store: l}
		if l.failsAt == "open" {
			part.Store = nil
			part.Err = errDamaged
		}
		parts = append(parts, part)
	}
	return parts
}

func write(t testing.TB, lists ...*list) (string, backup.Written) {
	var file strings.Builder
	written := Must(backup.Write(t.Context(), &file, partsOf(lists...)))
	return file.String(), written
}

// read returns the records of kind "a" in a file.
func read(t *testing.T, file string) ([]string, error) {
	into := &list{kind: "a"}
	_, _, err := backup.Merge(t.Context(), strings.NewReader(file), partsOf(into))
	return into.records, err
}

func TestNoFlippedBitChangesARecord(t *testing.T) {
	t.Parallel()
	records := []string{`{"elapsedMs":91000}`, `"x"`}
	file, _ := write(t, &list{kind: "a", records: records})
	for bit := range 8 * len(file) {
		damaged := []byte(file)
		damaged[bit/8] ^= 1 << (bit % 8)
		got, err := read(t, string(damaged))
		if err == nil {
			Equal(t, "records of "+string(damaged), got, records)
		} else {
			Equal(t, "kind", miniwatch.KindOf(err), miniwatch.Corrupt)
			Equal(t, "records of a refused file", got, nil)
		}
	}
}

func TestAFileSavedByAnEditorStillImports(t *testing.T) {
	t.Parallel()
	records := []string{`"é"`, `2`}
	file, _ := write(t, &list{kind: "a", records: records})
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, saved := range map[string]string{
		"CRLF and a BOM": "\uFEFF" + strings.ReplaceAll(file, "\n", "\r\n"),
		"blank lines":    strings.ReplaceAll(file, "\n", " \n\n"),
		"no last break":  strings.TrimSpace(file),
		"UTF-16":         Must(utf16.String(file)),
		"no digest":      regexp.MustCompile(`,"sha256":"\w+"`).ReplaceAllString(file, ""),
	} {
		Equal(t, name, Must(read(t, saved)), records)
		Equal(t, name+" starts like a backup", backup.StartsLikeOne(strings.NewReader(saved)), true)
	}
}

func TestLinesHoldNothingThatSteersATerminal(t *testing.T) {
	t.Parallel()
	file, written := write(t, &list{kind: "a", records: []string{"[\r\n\"\u009b\u202e##[\xff\"]"}})
	Equal(t, "faults", written.Faults, nil)
	Equal(t, "records", Must(read(t, file)), []string{`[  "\u009b\u202e##\u005b` + "\uFFFD" + `"]`})
}

func TestARecordThatImportWouldRefuseIsLeftOut(t *testing.T) {
	t.Parallel()
	tooDeep := strings.Repeat("[", 10_000) + strings.Repeat("]", 10_000)
	file, written := write(t, &list{kind: "a", records: []string{`1`, `"bad"`, `{`, ``, tooDeep, `2`}})
	Fails(t, written.Faults[0].Err, "left out 4 records of the a", "a bad record")
	Equal(t, "records", Must(read(t, file)), []string{"1", "2"})
}

func TestALineOverTheLimitIsNeitherWrittenNorRead(t *testing.T) {
	t.Parallel()
	long := `"` + strings.Repeat("x", 32<<20) + `"`
	_, written := write(t, &list{kind: "a", records: []string{long}})
	Fails(t, written.Faults[0].Err, "longer than 32 MB")
	_, err := read(t, long)
	Fails(t, err, "line 1: it is longer than 32 MB")
}

func TestStoresFailApartInAnExport(t *testing.T) {
	t.Parallel()
	for failsAt, salvaged := range map[string][]string{"open": nil, "Export": {"1"}} {
		file, written := write(t,
			&list{kind: "a", records: []string{"1"}, failsAt: failsAt},
			&list{kind: "b", records: []string{"2"}})
		Equal(t, "faults", written.Faults, []backup.Fault{{Part: "a", Err: errDamaged}})

		a := &list{kind: "a"}
		b := &list{kind: "b"}
		tally, _, err := backup.Merge(t.Context(), strings.NewReader(file), partsOf(a, b))
		OK(t, err)
		Equal(t, "incomplete", tally.Incomplete, []string{"a"})
		Equal(t, "records", [][]string{a.records, b.records}, [][]string{salvaged, {"2"}})
	}
}

func TestStoresFailApartInAnImport(t *testing.T) {
	t.Parallel()
	file, _ := write(t, &list{kind: "a", records: []string{"1", "2"}}, &list{kind: "b", records: []string{"3"}})
	for _, failsAt := range []string{"open", "Check", "Import"} {
		b := &list{kind: "b"}
		parts := partsOf(&list{kind: "a", failsAt: failsAt}, b)
		tally, faults, err := backup.Merge(t.Context(), strings.NewReader(file), parts)
		OK(t, err)
		Equal(t, "faults", faults, []backup.Fault{{Part: "a", Err: errDamaged}})
		Equal(t, "tally", tally, backup.Tally{Records: 3, Merged: 1, Failed: 2})
		Equal(t, "records", b.records, []string{"3"})
	}
}

func TestAFailedWriteIsNotBlamedOnAStore(t *testing.T) {
	t.Parallel()
	reader, closed := io.Pipe()
	OK(t, reader.Close())
	large := &list{kind: "a", records: slices.Repeat([]string{"1"}, 2000)}
	_, err := backup.Write(t.Context(), closed, partsOf(large))
	Equal(t, "error", err, io.ErrClosedPipe)
}

func FuzzMerge(f *testing.F) {
	file, _ := write(f, &list{kind: "a", records: []string{`{"n":1}`}})
	f.Add(file)
	f.Add(`{"schemaVersion":1,"kind":"a","payload":[ 1 ]}` + "\n" +
		`{"schemaVersion":1,"kind":"end","payload":{"records":1}}`)
	f.Fuzz(func(t *testing.T, file string) {
		records, err := read(t, file)
		if err != nil {
			Equal(t, "records of a refused file", records, nil)
			return
		}
		again, written := write(t, &list{kind: "a", records: records})
		Equal(t, "faults", written.Faults, nil)
		Equal(t, "records written again", len(Must(read(t, again))), len(records))
	})
}
