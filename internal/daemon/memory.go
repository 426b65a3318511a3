package daemon

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
)

// returnMemory gives unused heap back to the system once a minute. The runtime
// would keep several megabytes for the next burst, which may be a week away.
func returnMemory(ctx context.Context) {
	for clock.Sleep(ctx, time.Minute) == nil {
		debug.FreeOSMemory()
	}
}
