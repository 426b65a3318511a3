package evidence

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

// Change is one difference in shape between two checks. It can hold outside
// text, such as a key, but never a value from a document.
type Change struct {
	Where string `json:"where"`
	Was   string `json:"was"`
	Now   string `json:"now"`
}

// String returns a line such as "puzzles[*].id: was string, now absent".
func (c Change) String() string { return fmt.Sprintf("%s: was %s, now %s", c.Where, c.Was, c.Now) }

// Changes returns the keys that are gone, new or retyped between two sets of
// documents. Where before shows nothing, the shape itself stands in for it.
// Going from one type that the shape allows to another is no change. The
// changes are in the shape's order, with an object's new keys after its others.
func (s *Shape) Changes(before, after [][]byte) []Change {
	if s == nil {
		return nil
	}
	var found comparison
	found.compare("", s, surveyOf(s, before), surveyOf(s, after))
	return slices.Compact(found.changes)
}

type comparison struct {
	changes []Change
}

// compare looks at one place. known is nil where the shape does not have it, and
// was or now is nil where those documents give no chance to see it.
func (c *comparison) compare(where string, known *Shape, was, now *survey) {
	if now == nil {
		return
	}
	expected := pagedata.Absent
	if was != nil {
		expected = was.types
	} else if known != nil {
		expected = known.types
	}
	if !allowed(known, expected, now.types) {
		c.report(where, expected, now.types)
	}
	switch {
	case known == nil || !now.wasLookedInto():
	case known.keys != nil:
		c.compareKeys(where, known, was, now)
	case known.isList():
		c.compare(where+"[*]", known.item(0), was.eachItem(), now.eachItem())
	default:
		c.comparePositions(where, known, was, now)
	}
}

// allowed reports whether going from the types was to the types now is no change.
func allowed(known *Shape, was, now pagedata.Types) bool {
	if was.Has(now) {
		return true
	}
	if known != nil {
		return known.types.Has(was | now)
	}
	// Of a key that the shape lacks, nothing says whether it may be null.
	if was == pagedata.Absent || now == pagedata.Absent {
		return false
	}
	return was == pagedata.Null || (was | pagedata.Null | pagedata.Absent).Has(now)
}

func (c *comparison) report(where string, was, now pagedata.Types) {
	c.changes = append(c.changes, Change{
		Where: cmp.Or(strings.TrimPrefix(where, "."), "the JSON"),
		Was:   was.String(),
		Now:   now.String(),
	})
}

func (c *comparison) compareKeys(where string, known *Shape, was, now *survey) {
	for _, name := range known.keyOrder {
		c.compare(where+"."+name, known.keys[name], was.key(name), now.key(name))
	}
	for _, name := range unknownKeys(known, was, now) {
		c.compare(where+"."+pagedata.Key(name), nil, was.key(name), now.key(name))
	}
}

// unknownKeys returns the keys of was and now that the shape does not have.
func unknownKeys(known *Shape, was, now *survey) []string {
	names := slices.Collect(maps.Keys(now.keys))
	if was != nil {
		names = slices.AppendSeq(names, maps.Keys(was.keys))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return known.keys[name] != nil })
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *comparison) comparePositions(where string, known *Shape, was, now *survey) {
	positions := max(len(known.items), len(now.items))
	if was != nil {
		positions = max(positions, len(was.items))
	}
	for i := range positions {
		c.compare(fmt.Sprintf("%s[%d]", where, i), known.item(i), was.position(i), now.position(i))
	}
}
