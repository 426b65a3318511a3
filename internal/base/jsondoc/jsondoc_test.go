package jsondoc_test

import (
	"testing"

	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestOverlayKeepsWhatTopLacksAtAnyDepth(t *testing.T) {
	t.Parallel()
	merged := jsondoc.Overlay([]byte(`{"a":{"b":1,"c":2},"d":[1]}`), []byte(`{"a":{"b":3},"d":{}}`))
	Equal(t, "merged", string(merged), `{"a":{"b":3,"c":2},"d":{}}`)
}

func TestSplitSetsAsideOnlyUnknownFields(t *testing.T) {
	t.Parallel()
	type known struct {
		N int `json:"n,omitempty"`
	}
	for doc, want := range map[string]string{
		`{"n":1}`:           "",
		`{"n":1} `:          "",
		`{"n":1,"novel":2}`: `{"novel":2}`,
		`{"N":1,"novel":2}`: `{"novel":2}`,
	} {
		got, unknown, err := jsondoc.Split[known]([]byte(doc))
		OK(t, err)
		Equal(t, "known of "+doc, got, known{N: 1})
		Equal(t, "unknown of "+doc, string(unknown), want)
	}
	_, _, err := jsondoc.Split[known]([]byte(`{"n":1}{}`))
	Fails(t, err, "after top-level value")
}
