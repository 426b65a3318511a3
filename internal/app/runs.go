package app

import (
	"context"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/lazy"
)

// Runs reads the canary's history. It makes no request.
type Runs struct {
	history *lazy.Store[*canary.History]
}

// RunList is past runs, the latest first.
type RunList struct {
	Runs []canary.Run `json:"runs"`
}

// List returns up to limit runs of a watch, or of all watches for "".
func (r *Runs) List(ctx context.Context, watch string, limit int) (RunList, error) {
	history, err := r.history.Get(ctx)
	if err != nil {
		return RunList{}, err
	}
	var list RunList
	if watch == "" {
		list.Runs, err = history.Recent(ctx, limit)
	} else {
		list.Runs, err = history.RecentOf(ctx, watch, limit)
	}
	return list, err
}
