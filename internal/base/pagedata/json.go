package pagedata

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxValues bounds memory, since a decoded value is far larger than its JSON.
const MaxValues = 200_000

// maxKeys is how many of an object's keys a description lists.
const maxKeys = 16

// Parse checks that data is JSON of a bounded size. Its errors quote none of it.
func Parse(data []byte) (gjson.Result, error) {
	values := bytes.Count(data, []byte(",")) + bytes.Count(data, []byte("[")) + bytes.Count(data, []byte("{"))
	if values > MaxValues {
		return gjson.Result{}, fmt.Errorf("more than %d values", MaxValues)
	}
	if !gjson.ValidBytes(data) {
		return gjson.Result{}, errors.New("text that is not JSON")
	}
	return gjson.ParseBytes(data), nil
}

// Describe says what a value is, as in "a string" or "an object with the keys
// id, title", and quotes nothing but keys.
func Describe(value gjson.Result) string {
	valueType := TypeOf(value)
	switch valueType {
	case Absent:
		return "nothing"
	case Null:
		return "null"
	case Integer, Array:
		return "an " + valueType.String()
	case Object:
		return describeObject(value)
	}
	return "a " + valueType.String()
}

func describeObject(object gjson.Result) string {
	var keys []string
	for key := range object.Keys() {
		if len(keys) == maxKeys {
			keys = append(keys, "…")
			break
		}
		if name := Key(key.Str); !slices.Contains(keys, name) {
			keys = append(keys, name)
		}
	}
	if len(keys) == 0 {
		return "an empty object"
	}
	return "an object with the keys " + strings.Join(keys, ", ")
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_$][\w$-]{0,39}$`)
	answerLike = regexp.MustCompile(`^[A-Z0-9]+$`)
)

// Key returns a key that a programmer could have chosen as it is, and hides
// any other, since an object could be keyed by answers or clues.
func Key(name string) string {
	if !identifier.MatchString(name) || answerLike.MatchString(name) {
		return "(hidden)"
	}
	return name
}
