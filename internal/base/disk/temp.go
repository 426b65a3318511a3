package disk

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// abandonedAfter is far longer than a live writer leaves its temporary file untouched.
const abandonedAfter = 10 * time.Minute

var tempName = regexp.MustCompile(`^\.miniwatch-[0-9a-f]{16}\.tmp$`)

func createTemp(dir string, perm fs.FileMode) (*os.File, error) {
	name := fmt.Sprintf(".miniwatch-%016x.tmp", rand.Uint64())
	return os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
}

// RemoveAbandoned deletes the temporary files that a killed writer left in dir.
// One that cannot be deleted does no harm, so it reports nothing.
func RemoveAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !tempName.MatchString(entry.Name()) {
			continue
		}
		info, err := entry.Info()
		if err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
