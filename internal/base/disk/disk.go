// Package disk writes files so that a crash leaves the old content or the new.
package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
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
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	dir := filepath.Dir(target)
	RemoveAbandoned(dir)

	temp, err := createTemp(dir, perm)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; check that its folder exists and is writable", path, errors.Unwrap(err))
	}
	defer os.Remove(temp.Name())
	if err := fill(temp, write); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := move(temp.Name(), target); err != nil {
		return err
	}
	return SyncDir(dir)
}

// fill writes, syncs and closes file.
func fill(file *os.File, write func(io.Writer) error) error {
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// followLinks returns the file that path leads to, which need not exist yet.
// Renaming over a symbolic link would replace the link and leave its target old.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil // it is no link
		}
		if !filepath.IsAbs(target) {
			// A ".." in the link counts from the folder that really holds it.
			dir, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(dir, target)
		}
		path = target
	}
	return "", fmt.Errorf("%s is a loop of symbolic links; name another file", path)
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
