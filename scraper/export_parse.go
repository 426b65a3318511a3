package scraper

import (
	"cmp"
	"regexp"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// exportCredit is what Crosshare adds to the notes of every export.
var exportCredit = regexp.MustCompile(`(?s)(?:^| - )(?:Created|Published by .*) on crosshare\.org$`)

// ParseExport reads Crosshare's .puz export of an entry, and marks the puzzle
// Lossy. Its errors match [Corrupt], and quote no cell and no clue.
func ParseExport(file []byte, entry Entry) (*puzzle.Puzzle, error) {
	p, err := puzzle.Decode(file)
	if err != nil {
		return nil, fail.Mark(Corrupt, err)
	}
	if p.NoSolution != "" {
		return nil, fail.New(Corrupt, "expected a solution, found it %s", p.NoSolution)
	}
	sizeIsListed := entry.Width != 0
	if sizeIsListed && (p.Width != entry.Width || p.Height != entry.Height) {
		return nil, fail.New(Corrupt, "expected the listed %d×%d grid, found %d×%d",
			entry.Width, entry.Height, p.Width, p.Height)
	}
	p.ID = entry.ID
	p.Date = entry.Date
	p.Author = cmp.Or(entry.Author, p.Author)
	p.SetNotesSpans(withoutCredit(p.NotesSpans()))
	p.Lossy = true
	return p, nil
}

func withoutCredit(notes []puzzle.Span) []puzzle.Span {
	if len(notes) > 0 {
		last := &notes[len(notes)-1]
		last.Text = exportCredit.ReplaceAllString(last.Text, "")
	}
	return notes
}
