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
// Lossy. Its errors match [Corrupt].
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
	p.Notes = exportCredit.ReplaceAllString(p.Notes, "")
	p.Lossy = true
	return p, nil
}
