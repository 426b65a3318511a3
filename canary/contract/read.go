package contract

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// MaxSize is the largest contract that is read.
const MaxSize = 64 << 10

// defaultRedirects is what an app follows unless its contract says otherwise.
const defaultRedirects = 5

// Read reads a contract, in YAML or JSON. A file with an unknown key or a
// missing or wrong value gives an error of the kind [miniwatch.Invalid].
func Read(r io.Reader) (*Contract, error) {
	if r == nil {
		return nil, fail.Usage("there is no contract to read")
	}
	data, err := io.ReadAll(io.LimitReader(text.Decode(r), MaxSize+1))
	if err != nil {
		return nil, err
	}
	contract, err := parse(string(data))
	if err != nil {
		return nil, fail.New(miniwatch.Invalid,
			"the contract cannot be used: %s; `miniwatch contract` prints one to start from", text.Line(err.Error()))
	}
	return contract, nil
}

func parse(file string) (*Contract, error) {
	if len(file) > MaxSize {
		return nil, fmt.Errorf("it is over %d KiB", MaxSize>>10)
	}
	if err := checkLayout(file); err != nil {
		return nil, err
	}
	contract := &Contract{text: file, rules: rules{MaxRedirects: defaultRedirects}}
	decoder := yaml.NewDecoder(strings.NewReader(file))
	decoder.KnownFields(true)
	if err := decoder.Decode(&contract.rules); err != nil {
		return nil, reword(err)
	}
	if err := contract.rules.validate(); err != nil {
		return nil, err
	}
	return contract, nil
}

// checkLayout refuses what YAML would pass over in silence: a second document,
// and a key with no value.
func checkLayout(file string) error {
	decoder := yaml.NewDecoder(strings.NewReader(file))
	var first, second yaml.Node
	err := decoder.Decode(&first)
	if errors.Is(err, io.EOF) {
		return errors.New("it is empty")
	}
	if err != nil {
		return reword(err)
	}
	err = decoder.Decode(&second)
	if err == nil {
		return fmt.Errorf("line %d: expected one document, found a second", second.Line)
	}
	if !errors.Is(err, io.EOF) {
		return reword(err)
	}
	return checkValues(&first)
}

func checkValues(node *yaml.Node) error {
	if node.Tag == "!!null" {
		return fmt.Errorf("line %d: a value is missing", node.Line)
	}
	for _, child := range node.Content {
		if err := checkValues(child); err != nil {
			return err
		}
	}
	return nil
}

var (
	unknownKey = regexp.MustCompile(`(?s)field (.*) not found in type .*`)
	wrongType  = regexp.MustCompile(`(?s)cannot unmarshal .* into (\S+)$`)
)

// reword gives the first of YAML's complaints, without the names of our Go types.
func reword(err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if complaints, ok := errors.AsType[*yaml.TypeError](err); ok {
		message = complaints.Errors[0]
	}
	message = unknownKey.ReplaceAllString(message, `the key "$1" is not known here`)
	if match := wrongType.FindStringSubmatch(message); match != nil {
		message = strings.TrimSuffix(message, match[0]) + "expected " + describeGoType(match[1])
	}
	return errors.New(text.Clip(message, 300))
}

func describeGoType(name string) string {
	switch {
	case name == "bool":
		return "true or false"
	case name == "string":
		return "text"
	case strings.HasPrefix(name, "[]"):
		return "a list"
	}
	return "keys and their values"
}
