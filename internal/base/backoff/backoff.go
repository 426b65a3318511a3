// Package backoff holds the one rule for trying again: double the wait after
// each failure, up to a limit, with jitter so that clients do not move in step.
package backoff

import (
	"math/rand/v2"
	"time"
)

// Policy is the shortest and the longest wait between attempts.
type Policy struct {
	First, Max time.Duration
}

// Wait returns how long to wait after that many failures in a row, counted
// from 1. Jitter takes up to a quarter off, so a wait never exceeds Max.
func (p Policy) Wait(failures int) time.Duration {
	wait := p.First
	for n := 1; n < failures && wait < p.Max; n++ {
		wait *= 2
	}
	wait = min(wait, p.Max)
	return wait - rand.N(wait/4+1)
}
