package outbox

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/miniwatch/miniwatch"
)

// spool keeps rows in order: the last page of them in memory, and those before in a temporary file.
type spool struct {
	store string // the path of the store, beside which the file is made
	last  page

	file    *os.File
	encoder *gob.Encoder
	pages   int // in the file
}

func (s *spool) fitsInMemory() bool { return s.file == nil }

func (s *spool) add(r *row) error {
	s.last.add(r)
	if !s.last.isFull() {
		return nil
	}
	if s.file == nil {
		if err := s.createFile(); err != nil {
			return &miniwatch.StorageError{Path: s.store, Cause: miniwatch.Unwritable, Err: err}
		}
	}
	if err := s.encoder.Encode(s.last.rows); err != nil {
		return &miniwatch.StorageError{Path: s.store, Cause: miniwatch.DiskFull, Err: err}
	}
	s.pages++
	s.last = page{}
	return nil
}

func (s *spool) createFile() error {
	file, err := os.CreateTemp(filepath.Dir(s.store), ".outbox-spool-*")
	if err != nil {
		return err
	}
	// With no name, a kill leaves nothing behind. Windows refuses this, and close removes it there.
	_ = os.Remove(file.Name())
	s.file = file
	s.encoder = gob.NewEncoder(file)
	return nil
}

// eachPage calls visit with all the rows, a page at a time.
func (s *spool) eachPage(visit func([]*row) error) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	decoder := gob.NewDecoder(s.file)
	for range s.pages {
		var rows []*row
		if err := decoder.Decode(&rows); err != nil {
			return fmt.Errorf("reading the messages back from a temporary file: %w", err)
		}
		if err := visit(rows); err != nil {
			return err
		}
	}
	return visit(s.last.rows)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
