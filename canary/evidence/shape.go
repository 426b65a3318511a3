package evidence

import (
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

// alsoKey, in an object of a shape, lists what else the object may be.
const alsoKey = "$or"

// Shape is what is known of a kind of JSON document: its keys, their types, and
// which of them are sometimes null or absent.
type Shape struct {
	types pagedata.Types
	// keys is set for an object that is looked into.
	keys map[string]*Shape
	// keyOrder is the order in which its keys were described.
	keyOrder []string
	// items is set for an array that is looked into. It has one shape that each
	// item has, or several, which go by position.
	items []*Shape
}

// ParseShape reads a shape, which is written as a document with its types in
// the place of its values:
//
//	{"days": [{"id": "string", "note": "string or null or absent"}], "labels": "object"}
//
// The types are object, array, string, integer, number, boolean, null and
// absent. An array with one item describes each item, and one with more goes by
// position. An object's key "$or" lists what else the object may be. What is
// only named as "object" or "array" is not looked into.
func ParseShape(description string) (*Shape, error) {
	document, err := pagedata.Parse([]byte(description))
	if err != nil {
		return nil, fail.New(miniwatch.Invalid, "expected a shape, found %w", err)
	}
	shape, err := shapeOf(document)
	return shape, fail.Mark(miniwatch.Invalid, err)
}

func shapeOf(value gjson.Result) (*Shape, error) {
	switch {
	case value.IsObject():
		return objectShape(value)
	case value.IsArray():
		return arrayShape(value)
	}
	types, ok := pagedata.ParseTypes(value.Str)
	if !ok {
		return nil, fmt.Errorf(`expected types such as "string or null" in a shape, found %.40s`, value.Raw)
	}
	return &Shape{types: types}, nil
}

func objectShape(object gjson.Result) (*Shape, error) {
	shape := &Shape{types: pagedata.Object, keys: map[string]*Shape{}}
	for key, value := range object.All() {
		inner, err := shapeOf(value)
		if err != nil {
			return nil, err
		}
		if key.Str == alsoKey {
			shape.types |= inner.types
			continue
		}
		shape.keys[key.Str] = inner
		shape.keyOrder = append(shape.keyOrder, key.Str)
	}
	return shape, nil
}

func arrayShape(array gjson.Result) (*Shape, error) {
	shape := &Shape{types: pagedata.Array}
	for value := range array.Values() {
		inner, err := shapeOf(value)
		if err != nil {
			return nil, err
		}
		shape.items = append(shape.items, inner)
	}
	return shape, nil
}

// item returns the shape of the item at a position, or nil if it is not known.
func (s *Shape) item(position int) *Shape {
	if position >= len(s.items) {
		return nil
	}
	return s.items[position]
}

func (s *Shape) isList() bool { return len(s.items) == 1 }
