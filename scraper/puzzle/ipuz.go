package puzzle

import (
	"encoding/json"
	"strings"
)

const (
	ipuzVersion   = "http://ipuz.org/v2"
	ipuzCrossword = "http://ipuz.org/crossword#1"
	ipuzBlock     = "#"
	ipuzEmpty     = "0"
)

// ipuzExtensions are fields of our own, named as the format asks. Other readers skip them.
type ipuzExtensions struct {
	Alternates []map[int]string `json:"com.github.miniwatch.miniwatch:alternates,omitempty"`
	Solve      ipuzSolve        `json:"com.github.miniwatch.miniwatch:solve,omitzero"`
}

// ipuzSolve is the part of a [Progress] that the format's saved grid has no place for.
type ipuzSolve struct {
	ElapsedMs int64 `json:"elapsedMs,omitempty"`
	Revealed  []int `json:"revealed,omitempty"`
	Checked   []int `json:"checked,omitempty"`
}

// scalar is a string, or a number as it is written. ipuz takes either for most values.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if isNumber(data) {
		*s = scalar(strings.TrimSuffix(string(data), ".0")) // some languages write each number with a point
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// oneOrMore is a list that may also be written as its only element.
type oneOrMore[T any] []T

func (list *oneOrMore[T]) UnmarshalJSON(data []byte) error {
	if isArray(data) || isNull(data) {
		return json.Unmarshal(data, (*[]T)(list))
	}
	*list = make([]T, 1)
	return json.Unmarshal(data, &(*list)[0])
}

// These tell a JSON value's type by its first byte. A key that is absent counts as null.

func isNull(value []byte) bool { return len(value) == 0 || value[0] == 'n' }

func isArray(value []byte) bool { return len(value) > 0 && value[0] == '[' }

func isObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }

func isString(value []byte) bool { return len(value) > 0 && value[0] == '"' }

func isNumber(value []byte) bool {
	return len(value) > 0 && strings.IndexByte("-0123456789", value[0]) >= 0
}
