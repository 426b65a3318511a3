package backoff_test

import (
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/backoff"
)

func TestWaitDoublesUpToItsLimit(t *testing.T) {
	policy := backoff.Policy{First: 4 * time.Second, Max: time.Minute}
	waits := map[int]time.Duration{1: 4 * time.Second, 3: 16 * time.Second, 1 << 30: time.Minute}
	for failures, longest := range waits {
		wait := policy.Wait(failures)
		if wait > longest || wait < longest*3/4 {
			t.Errorf("after %d failures the wait is %s, want up to a quarter under %s", failures, wait, longest)
		}
	}
}
