package issuer_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

func TestWrongSettings(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*issuer.Config){
		"OWNER/NAME":       func(c *issuer.Config) { *c = issuer.Config{} },
		"GitHub address":   func(c *issuer.Config) { c.BaseURL = "hub.test" },
		"token":            func(c *issuer.Config) { c.Token = " \n" },
		"lower-case Topic": func(c *issuer.Config) { c.Topic = "Two Words" },
		"Title":            func(c *issuer.Config) { c.Title = "" },
		"Intro":            func(c *issuer.Config) { c.Intro = strings.Repeat("i", 4001) },
	} {
		config := newWorld(t).config
		spoil(&config)
		_, err := issuer.New(config)
		Fails(t, err, want)
		Equal(t, "kind", miniwatch.KindOf(err), miniwatch.Usage)
	}
}

func TestWrongCalls(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		issuer *issuer.Issuer
		ctx    context.Context
	}{
		"nil":        {ctx: t.Context()},
		"zero":       {issuer: &issuer.Issuer{}, ctx: t.Context()},
		"no context": {issuer: newWorld(t).issuer()},
	} {
		_, err := tt.issuer.File(tt.ctx, issuer.Report{ID: "a"})
		Equal(t, name+" File", miniwatch.KindOf(err), miniwatch.Usage)
		_, err = tt.issuer.Commits(tt.ctx, source, nil, time.Time{})
		Equal(t, name+" Commits", miniwatch.KindOf(err), miniwatch.Usage)
		Equal(t, name+" Verify", miniwatch.KindOf(tt.issuer.Verify(tt.ctx)), miniwatch.Usage)
		Equal(t, name+" TokenExpiry", tt.issuer.TokenExpiry(), time.Time{})
	}
	for _, empty := range []*issuer.Error{nil, {}} {
		Equal(t, "refused", empty.Refused(), false)
		Equal(t, "kind", miniwatch.KindOf(empty), miniwatch.Unreachable)
		Contains(t, empty.Error(), "unreachable")
	}
}

func TestSparseReports(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("none 0")
		_, err := w.issuer().File(t.Context(), issuer.Report{Failing: true})
		Fails(t, err, "needs an ID")
		Equal(t, "requests", len(w.TakeRequests()), 0)

		w.file("opened 1", failure("a"))
		w.file("closed 1", issuer.Report{ID: "undated"})
		Contains(t, w.Issues()[0].Comments[0].Body, "as of Sat 2000-01-01")
	})
}

func TestCancelledCall(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Break(fixtures.Fault{Hang: true})
		report := failure("a")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := w.issuer().File(ctx, report)
		Equal(t, "the context's error", errors.Is(err, context.DeadlineExceeded), true)
	})
}
