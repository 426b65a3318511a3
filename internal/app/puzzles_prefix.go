package app

import (
	"bytes"
	"io"
	"os"
)

// startsWith reports whether the regular file at path begins with data and, if whole, has no more.
func startsWith(path string, data []byte, whole bool) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || whole && info.Size() != int64(len(data)) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(data))))
	return bytes.Equal(start, data)
}
