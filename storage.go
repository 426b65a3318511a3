package miniwatch

import "fmt"

// StorageError is a failure of a database file. Its kind is [Storage].
type StorageError struct {
	Path  string
	Cause StorageCause
	Err   error
}

// StorageCause says what is wrong with a database file.
type StorageCause int

// The causes.
const (
	// QueryFailed is a statement that failed on a file that may well be sound.
	QueryFailed StorageCause = iota
	// Damaged is a file that holds something miniwatch cannot have written.
	Damaged
	// DiskFull is a disk that is full or failing.
	DiskFull
	// Unwritable is a file or folder that we may not write.
	Unwritable
	// Locked is a file that another process has kept for too long.
	Locked
	// NeedsNewer is a file that a later miniwatch has migrated.
	NeedsNewer
	// Replaced is a file that was deleted, moved or replaced while it was open.
	Replaced
)

// Error names the file, the cause and the next step.
func (e *StorageError) Error() string {
	problem, nextStep := e.Cause.explain()
	return fmt.Sprintf("%s %s (%v); %s", e.Path, problem, e.Err, nextStep)
}

// Unwrap returns [Storage] and the underlying error.
func (e *StorageError) Unwrap() []error {
	if e.Err == nil {
		return []error{Storage}
	}
	return []error{Storage, e.Err}
}

func (c StorageCause) explain() (problem, nextStep string) {
	switch c {
	case Damaged:
		return "is damaged",
			"it was left as it is: move it and its -wal file away, then restore a backup with `miniwatch import`"
	case DiskFull:
		return "cannot be written, as the disk is full or failing",
			"the change was not saved: free some space and try again"
	case Unwritable:
		return "cannot be opened for writing", "make it and its folder writable, or choose another --data-dir"
	case Locked:
		return "is locked by another process", "try again when it has finished"
	case NeedsNewer:
		return "needs a newer miniwatch", "it was left as it is: upgrade miniwatch"
	case Replaced:
		return "was deleted or replaced while it was open", "nothing more is saved: restart miniwatch, and try again"
	default:
		return "could not run a query", "keep the file, and report this as a bug in miniwatch"
	}
}
