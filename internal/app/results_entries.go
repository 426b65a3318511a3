package app

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

// Entries is a list of results in the outbox.
type Entries struct {
	Entries []Entry `json:"entries"`
}

// Entry is a result in the outbox.
type Entry struct {
	ID          int64        `json:"id"`
	Player      string       `json:"player"`
	State       outbox.State `json:"state"`
	Reason      string       `json:"reason"`
	Detail      string       `json:"detail,omitempty"`
	Attempts    int          `json:"attempts"`
	SubmittedAt time.Time    `json:"submittedAt"`
	// ResendAt is when a delivered result is sent once more, in case an older one lands late.
	ResendAt time.Time `json:"resendAt,omitzero"`
	// Body is the stored request body, or null if that is damaged. Result is the same, decoded.
	Body   json.RawMessage `json:"result"`
	Result boards.Result   `json:"-"`
	// Replaces is set only in the answer to a submit.
	Replaces *Replaced `json:"replaces,omitempty"`
}

// Replaced is the earlier result for a puzzle, which counts no longer.
type Replaced struct {
	ID         int64             `json:"id"`
	ElapsedMs  int64             `json:"elapsedMs"`
	Completion boards.Completion `json:"completionType"`
}

// EntrySeq is entries that are read as they are used, so that any number fit in memory.
type EntrySeq = iter.Seq2[Entry, error]

// entryOf converts a stored entry. replaces holds, by id, what the entries of a submit replace.
func entryOf(stored outbox.Entry[boards.Result], replaces map[int64]*Replaced) Entry {
	entry := Entry{
		ID:          stored.ID,
		Player:      stored.Group,
		State:       stored.State,
		Reason:      stored.Reason,
		Detail:      stored.Detail,
		Attempts:    stored.Attempts,
		SubmittedAt: stored.Submitted.UTC().Truncate(time.Microsecond),
		ResendAt:    stored.ResendAt,
		Result:      stored.Payload,
	}
	if stored.Readable || json.Valid(stored.Raw) {
		entry.Body = stored.Raw
	}
	if stored.State != outbox.Superseded {
		entry.Replaces = replaces[stored.ID]
	}
	return entry
}

func entrySeqOf(stored iter.Seq2[outbox.Entry[boards.Result], error], replaces map[int64]*Replaced) EntrySeq {
	return func(yield func(Entry, error) bool) {
		for each, err := range stored {
			if !yield(entryOf(each, replaces), err) {
				return
			}
		}
	}
}

func collectEntries(entries EntrySeq) (Entries, error) {
	all := []Entry{}
	for entry, err := range entries {
		if err != nil {
			return Entries{}, err
		}
		all = append(all, entry)
	}
	return Entries{Entries: all}, nil
}

// All returns the entries as a sequence.
func (e Entries) All() EntrySeq {
	return func(yield func(Entry, error) bool) {
		for _, entry := range e.Entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// Pending counts the entries that are still to be sent.
func (e Entries) Pending() int {
	pending := 0
	for _, entry := range e.Entries {
		if entry.State.Pending() {
			pending++
		}
	}
	return pending
}

// WriteEntries writes the JSON of [Entries] and a newline, holding one entry in
// memory at a time. failure, if there is one, goes beside them as "error". An
// error in reading them does too, and is returned.
func WriteEntries(w io.Writer, entries EntrySeq, failure error) error {
	out := bufio.NewWriterSize(w, 32<<10)
	_, _ = out.WriteString(`{"entries":[`) // out keeps its first error for Flush
	err := writeElements(out, entries)
	if err != nil {
		failure = err
	}
	_ = out.WriteByte(']')
	if failure != nil {
		problem, _ := json.Marshal(miniwatch.ProblemOf(failure)) // strings always encode
		_, _ = fmt.Fprintf(out, `,"error":%s`, text.JSON(problem))
	}
	_, _ = out.WriteString("}\n")

	flushErr := out.Flush()
	if err != nil {
		return err
	}
	return flushErr
}

func writeElements(out *bufio.Writer, entries EntrySeq) error {
	separator := ""
	for entry, err := range entries {
		if err != nil {
			return err
		}
		doc, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		if _, err := out.Write(text.JSON(doc)); err != nil {
			return err
		}
		separator = ","
	}
	return nil
}
