package main

import (
	"strings"
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func TestATerminalGetsOnlyOurEscapeCodes(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	sheet{out: printer{w: &out}, styled: true}.drawText([]puzzle.Span{
		{Text: "Gone\n\x1b[2J", Style: puzzle.Style{Italic: true, Strike: true}},
		{Text: " plain"},
	}, "  ")
	Equal(t, "output", out.String(), "\x1b[3;9mGone\x1b[0m\n  \x1b[3;9m\uFFFD[2J\x1b[0m plain\n")
}
