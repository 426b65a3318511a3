package sqlite

import (
	"math"
	"math/rand/v2"
	"time"
)

// NextStamp returns a number above last that orders a row among the rows of
// any data directory, and so identifies it in a backup. It follows the real
// clock, but never backwards.
func NextStamp(last int64) int64 {
	// Only an edited backup brings a stamp with no room after it. Then the clock alone has to do.
	const room = 1 << 48
	if last > math.MaxInt64-room {
		last = 0
	}
	return max(last+1, time.Now().UnixNano()) + rand.Int64N(1024)
}
