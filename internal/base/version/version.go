// Package version tells which miniwatch is running.
package version

import (
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/mod/module"
)

const modulePath = "github.com/miniwatch/miniwatch"

// source is the version of this source tree, for builds that carry no tag.
const source = "0.2.0"

// release is set by the linker in release builds.
var release string

// Full returns the version with any suffix, such as "0.3.0-rc.1" or "0.2.0-dev".
var Full = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == modulePath {
				return fromModule(m.Version)
			}
		}
	}
	return fromModule("")
})

func fromModule(v string) string {
	if rev, err := module.PseudoVersionRev(v); err == nil {
		return source + "-dev+" + rev
	}
	if tag, ok := strings.CutPrefix(v, "v"); ok {
		return tag
	}
	return source + "-dev"
}

// Bare returns the version as X.Y.Z.
func Bare() string {
	v := Full()
	if i := strings.IndexAny(v, "-+"); i >= 0 {
		return v[:i]
	}
	return v
}
