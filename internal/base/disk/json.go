package disk

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Load reads a JSON file. A missing one gives the zero value.
func Load[T any](path string) (T, error) {
	var value T
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	if json.Unmarshal(data, &value) != nil { // the decoder's message could quote a secret
		return *new(T), fmt.Errorf("%s is damaged; repair its JSON or move it away", path)
	}
	return value, nil
}

// Store writes a JSON file that only its owner can read.
func Store[T any](path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return Replace(path, 0o600, Bytes(data))
}
