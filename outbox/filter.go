package outbox

import (
	"encoding/json"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// Selection is a set of entries, by their state.
type Selection int

// The selections.
const (
	SelectAll         Selection = iota
	SelectUndelivered           // queued, held, rejected or superseded
	SelectCurrent               // queued, held or delivered
	SelectPending               // queued or held
	SelectRejected
	SelectLatest // of SelectCurrent, the one that wins each key
)

var selections = map[Selection]string{
	SelectAll:         "state != 'dropped'",
	SelectUndelivered: "state != 'dropped' AND state != 'delivered'",
	SelectCurrent:     isCurrent,
	SelectPending:     isPending,
	SelectRejected:    "state = 'rejected'",
	SelectLatest: isCurrent + ` AND id = (SELECT id FROM entries AS other INDEXED BY by_key
		WHERE other.queue = entries.queue AND other.key = entries.key AND ` + isCurrent + bestOnly + ")",
}

// Filter picks entries. Its zero fields pick all.
type Filter struct {
	States Selection
	// IDs picks nothing if it is empty but not nil.
	IDs       []int64
	Group     string
	Key       string
	KeyPrefix string
	// AfterID and BeforeID leave out that ID too. For the next page, set AfterID
	// to the last ID of this one, or BeforeID if the newest come first.
	AfterID  int64
	BeforeID int64
	// NewestFirst reverses the order, which is by ID.
	NewestFirst bool
	Limit       int
}

func (f Filter) check() error {
	if _, known := selections[f.States]; !known {
		return fail.Usage("outbox: %d is not a Selection; use one of the Select constants", f.States)
	}
	return nil
}

// clauses returns the SQL that follows "FROM entries", and its arguments.
func (f Filter) clauses(queue string) (string, []any) {
	conditions := []string{"queue = ?", selections[f.States]}
	args := []any{queue}
	require := func(condition string, values ...any) {
		conditions = append(conditions, condition)
		args = append(args, values...)
	}
	if f.IDs != nil {
		require("id IN (SELECT value FROM json_each(?))", jsonArray(f.IDs))
	}
	if f.Group != "" {
		require("grp = ?", f.Group)
	}
	if f.Key != "" {
		require("key = ?", f.Key)
	}
	if f.KeyPrefix != "" {
		require("key BETWEEN ? AND ?", f.KeyPrefix, f.KeyPrefix+"\xff")
	}
	if f.AfterID != 0 {
		require("id > ?", f.AfterID)
	}
	if f.BeforeID != 0 {
		require("id < ?", f.BeforeID)
	}

	order := " ORDER BY id"
	if f.NewestFirst {
		order += " DESC"
	}
	limit := f.Limit
	if limit <= 0 {
		limit = -1 // none, to SQLite
	}
	return f.index() + " WHERE " + strings.Join(conditions, " AND ") + order + " LIMIT ?", append(args, limit)
}

// index names the index to use, since SQLite has no statistics to choose by.
func (f Filter) index() string {
	switch {
	case f.IDs != nil:
		return "NOT INDEXED"
	case f.Key != "" || f.KeyPrefix != "":
		return "INDEXED BY by_key"
	case f.States == SelectPending:
		return "INDEXED BY pending"
	case f.States == SelectRejected:
		return "INDEXED BY rejected"
	default:
		return "NOT INDEXED"
	}
}

// after returns the filter for what follows the entry of that ID.
func (f Filter) after(id int64) Filter {
	if f.NewestFirst {
		f.BeforeID = id
	} else {
		f.AfterID = id
	}
	return f
}

// jsonArray encodes values for SQLite's json_each.
func jsonArray[V int64 | string](values []V) string {
	if len(values) == 0 {
		return "[]"
	}
	encoded, _ := json.Marshal(values) // numbers and strings always encode
	return string(encoded)
}
