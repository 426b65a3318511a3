package outbox

import (
	"encoding/gob"
	"fmt"
	"io"
	"os"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// spool keeps rows in order: the last page of them in memory, and those before in a temporary file.
type spool struct {
	dir  string
	last page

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
	if err := s.writePage(); err != nil {
		return fail.New(miniwatch.Storage,
			"cannot keep the messages in a temporary file (%w); check that %s is writable and has room", err, s.dir)
	}
	return nil
}

func (s *spool) writePage() error {
	if s.file == nil {
		file, err := os.CreateTemp(s.dir, ".outbox-spool-*")
		if err != nil {
			return err
		}
		// With no name, a kill leaves nothing behind. Windows refuses this, and close removes it there.
		_ = os.Remove(file.Name())
		s.file = file
		s.encoder = gob.NewEncoder(file)
	}
	if err := s.encoder.Encode(s.last.rows); err != nil {
		return err
	}
	s.pages++
	s.last = page{}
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
