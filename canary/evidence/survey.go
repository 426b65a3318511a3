package evidence

import (
	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

// maxParts is how many keys or positions are told apart in one place.
const maxParts = 100

// survey is what was found at one place in some documents.
type survey struct {
	// known is nil if the shape does not have this place.
	known *Shape
	types pagedata.Types
	// values counts what was found here, and containers how many of those were looked into.
	values, containers int

	keys  map[string]*survey
	items []*survey
}

// surveyOf returns nil unless one of the documents is JSON.
func surveyOf(known *Shape, documents [][]byte) *survey {
	found := survey{known: known}
	for _, document := range documents {
		if value, err := pagedata.Parse(document); err == nil {
			found.add(value)
		}
	}
	if found.values == 0 {
		return nil
	}
	return &found
}

// add looks only as deep as the shape does. Below that, keys could be data.
func (s *survey) add(value gjson.Result) {
	valueType := pagedata.TypeOf(value)
	s.types |= valueType
	s.values++
	switch {
	case s.known == nil:
	case valueType == pagedata.Object && s.known.keys != nil:
		s.addObject(value)
	case valueType == pagedata.Array && s.known.items != nil:
		s.addArray(value)
	}
}

func (s *survey) addObject(object gjson.Result) {
	s.containers++
	if s.keys == nil {
		s.keys = make(map[string]*survey, len(s.known.keys))
	}
	for key, value := range object.All() {
		part := s.keys[key.Str]
		if part == nil {
			if len(s.keys) == maxParts {
				continue
			}
			part = &survey{known: s.known.keys[key.Str]}
			s.keys[key.Str] = part
		}
		part.add(value)
	}
}

func (s *survey) addArray(array gjson.Result) {
	s.containers++
	position := 0
	for value := range array.Values() {
		if position == maxParts {
			return
		}
		if position == len(s.items) {
			s.items = append(s.items, &survey{known: s.known.item(position)})
		}
		s.items[position].add(value)
		if !s.known.isList() {
			position++
		}
	}
}

// wasLookedInto reports whether s says anything of the parts within it.
func (s *survey) wasLookedInto() bool { return s != nil && s.containers > 0 }

// key returns what was found at a key, or nil if no object was looked into.
func (s *survey) key(name string) *survey {
	if !s.wasLookedInto() {
		return nil
	}
	return s.part(s.keys[name])
}

// position returns what was found at a position, or nil if no array was looked into.
func (s *survey) position(i int) *survey {
	if !s.wasLookedInto() {
		return nil
	}
	if i >= len(s.items) {
		return s.part(nil)
	}
	return s.part(s.items[i])
}

// eachItem returns what was found in the items of lists, or nil if there were none.
func (s *survey) eachItem() *survey {
	if s == nil || len(s.items) == 0 {
		return nil
	}
	return s.items[0]
}

// part returns found, marked as absent if any container lacked it.
func (s *survey) part(found *survey) *survey {
	var part survey
	if found != nil {
		part = *found
	}
	if part.values < s.containers {
		part.types |= pagedata.Absent
	}
	return &part
}
