package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/disk"
)

// daemonSettings lets status judge a daemon from outside its process.
type daemonSettings struct {
	Schedule string `json:"schedule"`
	Repo     string `json:"repo"`
}

// Claim opens every store and makes this process the directory's only daemon.
func (a *App) Claim(ctx context.Context) (release func(), err error) {
	if err := a.Ping(ctx); err != nil {
		return nil, err
	}
	// A status call holds the lock for a moment, to see whether it is free.
	waiting, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	release, err = disk.Lock(waiting, a.path("daemon.lock"))
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another miniwatch daemon is already running on %s; stop it, or choose another --data-dir", a.config.DataDir)
	}
	if err != nil {
		return nil, err
	}
	if err = a.VerifyGitHub(ctx); err == nil {
		err = errors.Join(a.RetryAlerts(ctx), disk.Store(a.path("daemon.json"), daemonSettings{a.config.Canary.Schedule, a.config.Canary.Repo}))
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}
