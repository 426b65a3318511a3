// Package disk writes files so that a crash leaves the old content or the new.
package disk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Replace writes path through a temporary file, over whatever is there.
func Replace(path string, perm fs.FileMode, write func(io.Writer) error) error {
	return publish(path, perm, write, os.Rename)
}

// Create is [Replace], but fails with [fs.ErrExist] if path exists.
func Create(path string, perm fs.FileMode, write func(io.Writer) error) error {
	return publish(path, perm, write, func(temp, path string) error {
		err := os.Link(temp, path)
		if err == nil || errors.Is(err, fs.ErrExist) {
			return err
		}
		// Memory cards have no hard links; there, looking first has to do.
		if _, err := os.Lstat(path); err == nil {
			return fs.ErrExist
		}
		return os.Rename(temp, path)
	})
}

// Bytes adapts data for [Replace] and [Create].
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func publish(path string, perm fs.FileMode, write func(io.Writer) error, move func(temp, path string) error) error {
	// Renaming over a device such as /dev/stdout would destroy it.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name another", path)
	}
	temp := filepath.Join(filepath.Dir(path), fmt.Sprintf(".miniwatch-%016x.tmp", rand.Uint64()))
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; check that its folder exists and is writable", path, errors.Unwrap(err))
	}
	defer os.Remove(temp)
	if err = write(file); err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := move(temp, path); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// SyncDir makes the names in dir durable.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" { // cannot sync a directory
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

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

// Lock waits for the lock file at path. The system frees it if the process dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Locked reports whether some process holds the lock file at path.
func Locked(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
