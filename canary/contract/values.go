package contract

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The words that a contract chooses among.
const (
	asInteger = "integer"
	asNumber  = "number"
	asDigits  = "digits"
	asDate    = "date"

	utf8Text   = "utf-8"
	latin1Text = "latin-1"

	keyIsByte        = "byte"
	keyIsByteLessOne = "byte-1"

	refuseScrambled = "scrambled"
	refuseHidden    = "hidden cells"
	refuseDamaged   = "damaged"
)

// Each of these is one word or several, as in "integer or digits", to be tried in that order.
type (
	forms     []string
	encodings []string
	rebusKeys []string
)

// refusal is a kind of .puz file that the app will not open.
type refusal string

// needsRule is written as "today", "past" or "today and past".
type needsRule Needs

// count is a whole number. Left to itself, YAML would read 1.5 as 1 and 010 as 8.
type count int

var orWord = regexp.MustCompile(`\s+or\s+`)

func (f *forms) UnmarshalYAML(node *yaml.Node) (err error) {
	*f, err = choices(node, asInteger, asNumber, asDigits, asDate)
	return err
}

func (e *encodings) UnmarshalYAML(node *yaml.Node) (err error) {
	*e, err = choices(node, utf8Text, latin1Text)
	return err
}

func (k *rebusKeys) UnmarshalYAML(node *yaml.Node) (err error) {
	*k, err = choices(node, keyIsByte, keyIsByteLessOne)
	return err
}

func (r *refusal) UnmarshalYAML(node *yaml.Node) error {
	word, err := choice(node, node.Value, refuseScrambled, refuseHidden, refuseDamaged)
	*r = refusal(word)
	return err
}

func (n *needsRule) UnmarshalYAML(node *yaml.Node) error {
	word, err := choice(node, node.Value, "today", "past", "today and past")
	if strings.Contains(word, "today") {
		*n |= needsRule(Today)
	}
	if strings.Contains(word, "past") {
		*n |= needsRule(Past)
	}
	return err
}

func (c *count) UnmarshalYAML(node *yaml.Node) error {
	number, err := strconv.ParseUint(node.Value, 10, 31)
	if err != nil {
		return unexpected(node, "a whole number")
	}
	*c = count(number)
	return nil
}

func choices(node *yaml.Node, known ...string) ([]string, error) {
	var words []string
	for _, typed := range orWord.Split(strings.ToLower(node.Value), -1) {
		word, err := choice(node, typed, known...)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	return words, nil
}

func choice(node *yaml.Node, typed string, known ...string) (string, error) {
	word := strings.ToLower(strings.TrimSpace(typed))
	if !slices.Contains(known, word) {
		return "", unexpected(node, `"`+strings.Join(known, `" or "`)+`"`)
	}
	return word, nil
}

func unexpected(node *yaml.Node, expected string) error {
	if node.Kind != yaml.ScalarNode {
		return fmt.Errorf("line %d: expected %s, found a list or keys", node.Line, expected)
	}
	return fmt.Errorf("line %d: expected %s, found %.60q", node.Line, expected, node.Value)
}
