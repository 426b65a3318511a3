package text

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"Mañana 🐝":          "Mañana 🐝",
		"a\r\nb\x1b[2J":     "a  b\uFFFD[2J",
		"x\u202Ey\u009b":    "x\uFFFDy\uFFFD",
		"  ::error::forged": "  : :error::forged",
		"a ##[error]b":      "a ## [error]b",
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestClip(t *testing.T) {
	for in, want := range map[string]string{"": "", "ñab": "ñab", "ñabc": "ña…"} {
		if got := Clip(in, 3); got != want {
			t.Errorf("Clip(%q, 3) = %q, want %q", in, got, want)
		}
	}
}

var hostile = rapid.StringOf(rapid.RuneFrom([]rune("`<!-#[\\\"\n\u009b\u202eañ")))

func TestJSONKeepsValues(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		want := hostile.Draw(t, "text")
		doc, _ := json.Marshal(want)
		safe := string(JSON(doc))
		var got string
		if err := json.Unmarshal([]byte(safe), &got); err != nil || got != want || Line(safe) != safe {
			t.Fatalf("%s decodes to %q (%v)", safe, got, err)
		}
	})
}

func TestFenceCannotBeLeft(t *testing.T) {
	testkit.Property(t, func(t *rapid.T) {
		block := Fence(hostile.Draw(t, "text"))
		if strings.Count(block, "````") != 2 || strings.Contains(block, "<!--") {
			t.Fatalf("text escapes from %q", block)
		}
	})
}
