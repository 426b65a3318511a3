package canary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// Limits on how much of a command's output is kept, and how much is reported.
const (
	keptBytes      = 32 << 10
	reportedLines  = 20
	reportedLength = 200 // of a line
)

// terminalCode matches the sequences that colour a terminal's text.
var terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// tail is a writer that keeps the end of what it is given.
type tail struct {
	kept []byte
	// isCut is set if kept begins midway through the output.
	isCut bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if excess := len(t.kept) - keptBytes; excess > 0 {
		t.kept = slices.Delete(t.kept, 0, excess)
		t.isCut = true
	}
	return len(data), nil
}

// lastLines returns the end of the output, safe to print and with none of the recording's puzzles.
func (t *tail) lastLines(recording *evidence.Recording) string {
	output := terminalCode.ReplaceAllString(string(t.kept), "")
	lines := strings.Split(strings.TrimSpace(text.Lines(scrub(output, secretsOf(recording)))), "\n")
	if t.isCut {
		lines[0] = "…" // a secret that was cut in two would not be known
	}
	lines = lines[max(len(lines)-reportedLines, 0):]
	for i, line := range lines {
		lines[i] = text.Clip(line, reportedLength)
	}
	return strings.Join(lines, "\n")
}
