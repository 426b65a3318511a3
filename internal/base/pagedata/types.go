package pagedata

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Types is a set of JSON types. Sets combine with |.
type Types uint8

// The types. An Integer has no fraction or exponent, so 15.0 is a Number.
const (
	Object Types = 1 << iota
	Array
	String
	Integer
	Number
	Boolean
	Null
	Absent
)

var typeNames = []string{"object", "array", "string", "integer", "number", "boolean", "null", "absent"}

// TypeOf returns the type of a value.
func TypeOf(value gjson.Result) Types {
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

// ParseTypes reads what [Types.String] writes.
func ParseTypes(names string) (Types, bool) {
	var types Types
	for name := range strings.SplitSeq(names, " or ") {
		bit := slices.Index(typeNames, name)
		if bit < 0 {
			return 0, false
		}
		types |= 1 << bit
	}
	return types, true
}

// Has reports whether each of others is in t.
func (t Types) Has(others Types) bool { return t&others == others }

// String returns a list such as "string or null".
func (t Types) String() string {
	var names []string
	for bit, name := range typeNames {
		if t.Has(1 << bit) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}
