// Package jsondoc carries fields that only a newer miniwatch knows through a rewrite.
package jsondoc

import (
	"encoding/json"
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
	var rest object
	if err := json.Unmarshal(doc, &known); err != nil {
		return known, nil, err
	}
	if err := json.Unmarshal(doc, &rest); err != nil {
		return known, nil, err
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		delete(rest, name)
	}
	if len(rest) > 0 {
		unknown, err = json.Marshal(rest)
	}
	return known, unknown, err
}

// Emit hands emit a backup record: known, with the fields that [Split] set aside.
func Emit[T any](emit func(kind string, record []byte) error, kind string, known T, unknown []byte) error {
	doc, err := json.Marshal(known)
	if err != nil {
		return err
	}
	return emit(kind, Overlay(unknown, doc))
}
