// Package jsondoc carries fields that only a newer miniwatch knows through a rewrite.
package jsondoc

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"strings"
)

type object map[string]json.RawMessage

// Overlay returns base with the fields of top set in it, at any depth.
// Unless both are objects, top replaces base.
func Overlay(base, top []byte) []byte {
	under := asObject(base)
	if under == nil {
		return top
	}
	over := asObject(top)
	if over == nil {
		return top
	}
	for name, value := range over {
		under[name] = Overlay(under[name], value)
	}
	merged, _ := json.Marshal(under) // every value was just parsed
	return merged
}

// asObject returns nil unless doc is a JSON object.
func asObject(doc []byte) object {
	var fields object
	if len(doc) == 0 || json.Unmarshal(doc, &fields) != nil {
		return nil
	}
	return fields
}

// Split decodes doc into the struct T, and returns the top-level fields that T
// has no tag for, or nil. [Emit] puts them back.
func Split[T any](doc []byte) (known T, unknown []byte, err error) {
	// Most documents have no such field, and then one reading is enough.
	if known, ok := decodeExactly[T](doc); ok {
		return known, nil, nil
	}
	if err := json.Unmarshal(doc, &known); err != nil {
		return known, nil, err
	}
	rest := asObject(doc)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		// The decoder matches names in any case.
		maps.DeleteFunc(rest, func(name string, _ json.RawMessage) bool { return strings.EqualFold(name, tag) })
	}
	if len(rest) == 0 {
		return known, nil, nil
	}
	unknown, err = json.Marshal(rest)
	return known, unknown, err
}

// decodeExactly reports whether doc is a T and holds nothing else.
func decodeExactly[T any](doc []byte) (value T, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&value)
	return value, err == nil && decoder.InputOffset() == int64(len(doc))
}

// Emit hands emit a backup record: known, with the fields that [Split] set aside.
func Emit[T any](emit func(kind string, record []byte) error, kind string, known T, unknown []byte) error {
	doc, err := json.Marshal(known)
	if err != nil {
		return err
	}
	return emit(kind, Overlay(unknown, doc))
}
