package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// version is the three numbers of X.Y.Z. Nil is lower than any.
type version []uint64

// parseVersion returns nil for anything but a bare X.Y.Z.
func parseVersion(s string) version {
	var numbers version
	for part := range strings.SplitSeq(s, ".") {
		number, err := strconv.ParseUint(part, 10, 64)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	if len(numbers) != 3 {
		return nil
	}
	return numbers
}

// clientVersion reads the header platform/X.Y.Z as Challenge Boards does.
func clientVersion(r *http.Request) version {
	_, afterPlatform, _ := strings.Cut(r.Header.Get("X-Crosscue-Client"), "/")
	number, _, _ := strings.Cut(afterPlatform, "/")
	return parseVersion(number)
}

func (v version) isAtLeast(other version) bool { return slices.Compare(v, other) >= 0 }

func (v version) String() string { return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2]) }
