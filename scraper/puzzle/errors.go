package puzzle

import (
	"fmt"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// Errors of reading and writing files, for [errors.Is].
var (
	ErrCorrupt     = fail.New(miniwatch.Corrupt, "not a sound puzzle file")
	ErrUnsupported = fail.New(miniwatch.Unsupported, "the format cannot hold this puzzle")
)

// varietyError refuses a file that is sound, but has more than the model holds.
type varietyError struct{ feature string }

func variety(format string, args ...any) error {
	return &varietyError{feature: fmt.Sprintf(format, args...)}
}

func (e *varietyError) Error() string {
	return "miniwatch reads only across-and-down crosswords, and has no support for " + e.feature +
		"; open the file in a solving app"
}

func (e *varietyError) Unwrap() error { return ErrUnsupported }

// place names cell i in an error.
func (p *Puzzle) place(i int) string {
	return fmt.Sprintf("row %d, column %d", i/p.Width+1, i%p.Width+1)
}
