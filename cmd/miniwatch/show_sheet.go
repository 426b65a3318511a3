package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// clueIndent lines up the later lines of a clue with its first.
const clueIndent = "     "

// sheet draws a puzzle as text.
type sheet struct {
	out printer
	// solved shows the solution and the spoilers, in place of the solver's own fill.
	solved bool
	// styled shows emphasis, which only a terminal can.
	styled bool
}

func (s sheet) draw(p *puzzle.Puzzle) {
	s.drawHeading(p)
	s.out.line("")
	s.drawGrid(p.Cells())
	s.drawProgress(p)
	s.drawClues("Across", p.Across)
	s.drawClues("Down", p.Down)
	s.out.line("")
	s.out.line("%s", strings.TrimSpace(p.Copyright+" "+p.URL))
}

func (s sheet) drawHeading(p *puzzle.Puzzle) {
	s.out.line("%s", strings.TrimSpace(p.Date.String()+" "+text.Clip(p.Title, 200)))
	s.out.line("%s", p.Author)
	if p.Lossy {
		s.out.line("(lossy: from Crosshare's export, which can lose shading and circles)")
	}
	if len(p.Omitted) > 0 {
		s.out.line("(the file also has %s)", strings.Join(p.Omitted, "; "))
	}
	if p.Notes != "" {
		s.drawText(p.NotesSpans(), "")
	}
}

var outcomeWords = map[puzzle.Outcome]string{
	puzzle.Untouched:  "not started",
	puzzle.Unsolved:   "not solved",
	puzzle.Unverified: "full, with no solution to hold it against",
	puzzle.Revealed:   "revealed",
	puzzle.Hinted:     "solved with hints",
	puzzle.Checked:    "solved with checks",
	puzzle.Clean:      "solved clean",
}

func (s sheet) drawProgress(p *puzzle.Puzzle) {
	if p.Progress == nil {
		return
	}
	state := outcomeWords[p.Judge()]
	if p.Progress.ElapsedMs > 0 {
		state += ", timer at " + text.Stopwatch(p.Progress.ElapsedMs)
	}
	s.out.line("Saved in the file: %s", state)
}

func (s sheet) drawClues(heading string, clues []puzzle.Clue) {
	s.out.line("")
	s.out.line("%s", heading)
	for _, clue := range clues {
		label := clue.Label
		if label == "" && clue.Number != 0 {
			label = strconv.Itoa(clue.Number)
		}
		if label == "" && clue.Unclued {
			continue // there is nothing to list, and nothing to list it under
		}
		start := puzzle.Span{Text: fmt.Sprintf("%3s  ", label)}
		end := puzzle.Span{Text: remarksOn(clue)}
		s.drawText(slices.Concat([]puzzle.Span{start}, clue.Spans(), []puzzle.Span{end}), clueIndent)
	}
}

// remarksOn returns what follows a clue's text: its enumeration, and the clues that it is linked with.
func remarksOn(clue puzzle.Clue) string {
	var remarks []string
	enumeration := "(" + strings.Trim(clue.Enumeration, "()") + ")"
	if clue.Enumeration != "" && !strings.HasSuffix(clue.Text, enumeration) {
		remarks = append(remarks, enumeration)
	}
	if len(clue.Continued) > 0 {
		var parts []string
		for _, part := range clue.Continued {
			parts = append(parts, part.String())
		}
		remarks = append(remarks, "[continues in "+strings.Join(parts, ", ")+"]")
	}
	if !clue.PartOf.IsZero() {
		remarks = append(remarks, "[part of "+clue.PartOf.String()+"]")
	}
	if clue.Unclued {
		remarks = append(remarks, "[no clue]")
	}
	if clue.Text != "" && len(remarks) > 0 {
		return " " + strings.Join(remarks, " ")
	}
	return strings.Join(remarks, " ")
}

// drawText prints spans line by line, and then the addresses that they link to.
func (s sheet) drawText(spans []puzzle.Span, indent string) {
	if !s.solved {
		spans = withSpoilersHidden(spans)
	}
	var line []puzzle.Span
	for _, span := range spans {
		if span.Sup {
			span.Text = "^" + span.Text // or 10² would read as 102
		}
		for i, part := range strings.Split(strings.ReplaceAll(span.Text, "\r\n", "\n"), "\n") {
			if i > 0 {
				s.drawLine(line)
				line = []puzzle.Span{{Text: indent}}
			}
			line = append(line, puzzle.Span{Text: part, Style: span.Style})
		}
	}
	s.drawLine(line)
	listed := map[string]bool{"": true}
	for _, span := range spans {
		if !listed[span.Link] {
			s.out.line("%s<%s>", indent, span.Link)
			listed[span.Link] = true
		}
	}
}

// withSpoilersHidden gives away neither the length of a spoiler nor its links.
func withSpoilersHidden(spans []puzzle.Span) []puzzle.Span {
	var shown []puzzle.Span
	for i, span := range spans {
		switch {
		case !span.Spoiler:
			shown = append(shown, span)
		case i == 0 || !spans[i-1].Spoiler:
			shown = append(shown, puzzle.Span{Text: "[spoiler]"})
		}
	}
	return shown
}

func (s sheet) drawLine(spans []puzzle.Span) {
	var line strings.Builder
	if !s.styled {
		for _, span := range spans {
			line.WriteString(span.Text)
		}
		s.out.line("%s", line.String())
		return
	}
	// The printer would disarm our escape codes too, so each text is made safe by itself.
	for _, span := range spans {
		line.WriteString(withEscapeCodes(text.Line(span.Text), span.Style))
	}
	_, _ = io.WriteString(s.out.w, line.String()+"\n")
}

func withEscapeCodes(content string, style puzzle.Style) string {
	var codes []string
	if style.Bold {
		codes = append(codes, "1")
	}
	if style.Italic {
		codes = append(codes, "3")
	}
	if style.Underline || style.Link != "" {
		codes = append(codes, "4")
	}
	if style.Strike {
		codes = append(codes, "9")
	}
	if len(codes) == 0 {
		return content
	}
	return "\x1b[" + strings.Join(codes, ";") + "m" + content + "\x1b[0m"
}
