package puzzle

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// unmarshal decodes JSON. The errors of encoding/json quote their input, which
// may be a grid or a clue, so these say only where it failed and on what type.
func unmarshal[T any](data []byte, value *T) error {
	err := json.Unmarshal(data, value)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("expected JSON, found it broken or cut off at byte %d", syntax.Offset)
	}
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return errors.New("expected JSON of a known form, found a value that cannot be read")
	}
	found, _, _ := strings.Cut(mismatch.Value, " ") // the value itself may follow its type
	if mismatch.Field == "" {
		return fmt.Errorf("expected %s, found a JSON %s", jsonTypeOf(mismatch.Type), found)
	}
	return fmt.Errorf("expected %s in %s, found a JSON %s", jsonTypeOf(mismatch.Type), mismatch.Field, found)
}

func jsonTypeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice, reflect.Array:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	}
	return "a whole number"
}
