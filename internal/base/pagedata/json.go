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

// The types of a JSON value. An Integer has no fraction or exponent, so 15.0 is a Number.
const (
	Absent  = "absent"
	Null    = "null"
	Boolean = "boolean"
	Integer = "integer"
	Number  = "number"
	String  = "string"
	Array   = "array"
	Object  = "object"
)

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

// Type names the type of a value.
func Type(value gjson.Result) string {
	switch {
	case !value.Exists():
		return Absent
	case value.Type == gjson.Null:
		return Null
	case value.Type == gjson.String:
		return String
	case value.Type == gjson.Number && strings.ContainsAny(value.Raw, ".eE"):
		return Number
	case value.Type == gjson.Number:
		return Integer
	case value.IsBool():
		return Boolean
	case value.IsArray():
		return Array
	}
	return Object
}

// Describe says what a value is, as in "a string" or "an object with the keys
// id, title", and quotes nothing but keys.
func Describe(value gjson.Result) string {
	switch name := Type(value); name {
	case Absent:
		return "nothing"
	case Null:
		return Null
	case Integer, Array:
		return "an " + name
	case Object:
		return describeObject(value)
	default:
		return "a " + name
	}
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
