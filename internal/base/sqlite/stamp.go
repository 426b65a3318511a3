package sqlite

import (
	"math/rand/v2"
	"time"
)

// NextStamp returns a number above last that orders a row among the rows of
// any data directory, and so identifies it in a backup. It follows the real
// clock, but never backwards.
func NextStamp(last int64) int64 {
	return max(last+1, time.Now().UnixNano()) + rand.Int64N(1024)
}

// MaxStamp is the highest stamp to take from outside. It leaves room for those after it.
const MaxStamp = 1 << 62
