package evidence_test

import (
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch/canary/evidence"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func ExampleShape() {
	shape, err := evidence.ParseShape(`{"days": [{"id": "string", "note": "string or null"}]}`)
	if err != nil {
		log.Fatal(err)
	}
	lastPass := []byte(`{"days": [{"id": "a", "note": "Windy"}]}`)
	today := []byte(`{"days": [{"key": "b", "note": null}]}`)
	for _, change := range shape.Changes([][]byte{lastPass}, [][]byte{today}) {
		fmt.Println(change)
	}
	// Output:
	// days[*].id: was string, now absent
	// days[*].key: was absent, now string
}

const rowsShape = `{"rows": [["integer", {"$or": "null", "n": "string"}]], "words": "object or absent"}`

func changes(shape *evidence.Shape, before, after string) string {
	var lines []string
	for _, change := range shape.Changes([][]byte{[]byte(before)}, [][]byte{[]byte(after)}) {
		lines = append(lines, change.String())
	}
	return strings.Join(lines, "; ")
}

func TestChanges(t *testing.T) {
	t.Parallel()
	shape := Must(evidence.ParseShape(rowsShape))
	for _, tt := range []struct{ before, after, want string }{
		{before: `{"rows":[[1,null]]}`, after: `{"rows":[[2,{"n":"a"}]],"words":{"any":1}}`},
		{before: `{"rows":[[1,null]]}`, after: `{"rows":[]}`},
		{before: `{"rows":[["1",null]]}`, after: `{"rows":[["2",null]]}`},
		{before: `{"rows":[],"map":{"a":1}}`, after: `{"rows":[],"map":{"b":""}}`},
		{before: `{"rows":[],"new":null}`, after: `{"rows":[],"new":1}`},
		{before: `{"rows":[]}`, after: `not JSON`},
		{before: `{"rows":[["1",null]]}`, after: `{"rows":[[1,null]]}`, want: "rows[*][0]: was string, now integer"},
		{before: `{"rows":[[1,null]]}`, after: `{"rows":[[1,{}]]}`, want: "rows[*][1].n: was string, now absent"},
		{after: `{"rows":[[1,null,true]]}`, want: "rows[*][2]: was absent, now boolean"},
		{after: `{"rows":[[1,null],[2]]}`, want: "rows[*][1]: was object or null, now null or absent"},
		{after: `[]`, want: "the JSON: was object, now array"},
	} {
		Equal(t, tt.before+" to "+tt.after, changes(shape, tt.before, tt.after), tt.want)
	}
}

func TestParseShapeRefuses(t *testing.T) {
	t.Parallel()
	for _, description := range []string{``, `{"a": "text"}`, `{"a": [1]}`} {
		_, err := evidence.ParseShape(description)
		Fails(t, err, "shape")
	}
}

func FuzzChanges(f *testing.F) {
	f.Add(rowsShape, `{"rows":[[1,{"n":"a"}],[2]],"x":null}`, `{"rows":[["1",null,2]]}`)
	f.Fuzz(func(t *testing.T, description, before, after string) {
		shape, err := evidence.ParseShape(description)
		if err != nil {
			return
		}
		changes(shape, before, after)
		Equal(t, "changes from a document to itself", changes(shape, after, after), "")
	})
}
