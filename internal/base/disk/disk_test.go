package disk_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestWritesGoThroughSymbolicLinks(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	OK(t, os.Symlink("target", link))

	OK(t, disk.Create(link, 0o600, disk.Bytes([]byte("old"))))
	OK(t, disk.Replace(link, 0o600, disk.Bytes([]byte("new"))))

	Equal(t, "the link", Must(os.Readlink(link)), "target")
	Equal(t, "its target", string(Must(os.ReadFile(filepath.Join(dir, "target")))), "new")
}

func TestALoopOfLinksIsRefused(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	OK(t, os.Symlink("link", link))
	Fails(t, disk.Replace(link, 0o600, disk.Bytes(nil)), "loop")
}

func TestAWriteClearsWhatAKillLeft(t *testing.T) {
	dir := t.TempDir()
	const abandoned, inUse = ".miniwatch-00000000000000aa.tmp", ".miniwatch-00000000000000bb.tmp"
	yesterday := time.Now().Add(-24 * time.Hour)
	for _, name := range []string{abandoned, inUse, "notes.tmp"} {
		OK(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
		if name != inUse {
			OK(t, os.Chtimes(filepath.Join(dir, name), yesterday, yesterday))
		}
	}

	OK(t, disk.Create(filepath.Join(dir, "mini.puz"), 0o600, disk.Bytes(nil)))

	var names []string
	for _, entry := range Must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	Equal(t, "files", names, []string{inUse, "mini.puz", "notes.tmp"})
}
