package app_test

import (
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func setUp(t *testing.T) (*apptest.World, *Clock, *app.App) {
	clock := NewClock(RecordedAt)
	w := apptest.New(t, clock.Now)
	return w, clock, w.Open(t)
}

func warnings(t *testing.T, a *app.App) string {
	var kinds []string
	for _, warning := range Must(a.Status.Read(t.Context(), "")).Warnings {
		kinds = append(kinds, string(warning.Kind))
	}
	return strings.Join(kinds, " ")
}
