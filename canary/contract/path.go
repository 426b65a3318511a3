package contract

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

// entryRoot begins each path within an entry.
const entryRoot = "entry"

var (
	pathSyntax = regexp.MustCompile(`^[\w$-]+(\.[\w$-]+|\[\d{1,4}\])*$`)
	pathStep   = regexp.MustCompile(`\.?([\w$-]+)|\[(\d+)\]`)
)

// paths are the places where the app looks for a value, in order.
type paths []path

// path is a way into JSON, such as entry[1].size.rows.
type path []step

// step is a key of an object, or if that is empty, a position in an array.
type step struct {
	key      string
	position int
}

func (p *paths) UnmarshalYAML(node *yaml.Node) error {
	for _, typed := range orWord.Split(strings.TrimSpace(node.Value), -1) {
		if !pathSyntax.MatchString(typed) {
			return unexpected(node, "a path such as props.puzzles or entry[1].id")
		}
		var steps path
		for _, match := range pathStep.FindAllStringSubmatch(typed, -1) {
			position, _ := strconv.Atoi(match[2]) // 0 for a key
			steps = append(steps, step{key: match[1], position: position})
		}
		*p = append(*p, steps)
	}
	return nil
}

func (p paths) String() string {
	var written []string
	for _, path := range p {
		written = append(written, path.String())
	}
	return strings.Join(written, " or ")
}

func (p path) String() string {
	var written strings.Builder
	for _, step := range p {
		if step.key == "" {
			written.WriteString("[" + strconv.Itoa(step.position) + "]")
		} else {
			written.WriteString("." + step.key)
		}
	}
	return strings.TrimPrefix(written.String(), ".")
}

// node is a JSON value whose parts are found once, however many paths go through it.
type node struct {
	key   string // in its object
	json  string
	parts []node
}

// entryNode returns a root from which the paths that begin "entry" lead into an entry's JSON.
func entryNode(json string) *node {
	return &node{json: "{}", parts: []node{{key: entryRoot, json: json}}}
}

// at returns the value that a path leads to, which may not exist.
func (n *node) at(p path) gjson.Result {
	for _, step := range p {
		n = n.take(step)
		if n == nil {
			return gjson.Result{}
		}
	}
	return gjson.Parse(n.json)
}

// take returns nil if the step leads nowhere.
func (n *node) take(s step) *node {
	if s.key == "" {
		if !strings.HasPrefix(n.json, "[") || s.position >= len(n.split()) {
			return nil
		}
		return &n.parts[s.position]
	}
	// Of two equal keys, JSON decoders keep the last.
	for i := len(n.split()) - 1; i >= 0; i-- {
		if n.parts[i].key == s.key {
			return &n.parts[i]
		}
	}
	return nil
}

// split returns the parts of an object or array.
func (n *node) split() []node {
	if n.parts == nil {
		parts := make([]node, 0, 16) // on the stack, so that only the clone is allocated
		for key, json := range gjson.Parse(n.json).AllRaw() {
			parts = append(parts, node{key: key, json: json})
		}
		n.parts = slices.Clone(parts)
	}
	return n.parts
}

// describe says what a path leads to, or where it ends, and quotes no value.
func (n *node) describe(p path) string {
	for i, step := range p {
		next := n.take(step)
		if next == nil && i == 0 {
			return "nothing, as the JSON is " + pagedata.Describe(gjson.Parse(n.json))
		}
		if next == nil {
			return "nothing, as " + p[:i].String() + " is " + pagedata.Describe(gjson.Parse(n.json))
		}
		n = next
	}
	return pagedata.Describe(gjson.Parse(n.json))
}
