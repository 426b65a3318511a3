//go:build unix

package main

import (
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func (p *process) terminate(t *testing.T) {
	t.Helper()
	OK(t, p.Process.Signal(syscall.SIGTERM))
	OK(t, p.Wait())
}

func TestServeKeepsOneIssue(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	serve := []string{"serve", "--schedule", "@every 1s", "--github-repo", fixtures.GitHubRepo}
	hasComments := func(n int) func() bool {
		return func() bool { return len(w.hub.Issues()) > 0 && len(w.hub.Issues()[0].Comments) >= n }
	}
	daemon := w.start(t, serve...)
	Eventually(t, "the first run", func() bool { return daemon.after("status=") == "pass" })
	w.run(t, 0, "health", "--listen", daemon.after("url=http://"))
	second, _ := w.command(serve...).CombinedOutput()
	Contains(t, string(second), "already running")

	w.site.SetMarkup(fixtures.Redesigned)
	Eventually(t, "an issue with a comment", hasComments(1))
	daemon.terminate(t)
	w.run(t, 1, "health", "--listen", daemon.after("url=http://"))

	daemon = w.start(t, serve...)
	Eventually(t, "a comment after the restart", hasComments(len(w.hub.Issues()[0].Comments)+1))
	w.site.SetMarkup(0)
	Eventually(t, "the issue to close", func() bool { return strings.HasPrefix(apptest.Issues(w.hub), "closed") })
	daemon.terminate(t)
	Equal(t, "issues", len(w.hub.Issues()), 1)
	Equal(t, "the token in the log", strings.Contains(daemon.printed(), fixtures.GitHubToken), false)
}

func TestReplayServesTheRecordedBytes(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	w.site.SetMarkup(fixtures.TagReordered)
	id := Decode[canary.Run](w.run(t, 1, "canary", "--json")).ID
	w.run(t, 0, "runs", id, "--record", "run.har")
	w.site.SetMarkup(0)

	server := w.start(t, "replay", "run.har")
	Eventually(t, "the address", func() bool { return server.after("run.har at ") != "" })
	verdict := w.run(t, 1, "canary", "--crosshare-url", server.after("run.har at "), "--data-dir", "other")
	Contains(t, string(verdict), "Crosscue is broken")
	server.terminate(t)
}

func TestProcessesShareRequests(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	var getters sync.WaitGroup
	for range Size(10, 50) {
		getters.Go(func() { Equal(t, "error", w.command("get").Run(), nil) })
	}
	getters.Wait()
	Equal(t, "requests", len(w.site.TakeRequests()), 2)
}

func TestDemo(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	demo := w.start(t, "demo")
	Eventually(t, "the story to end", func() bool { return demo.after("--data-dir ") != "" })
	Contains(t, demo.printed(),
		"Our own parser still downloads the mini: stale is false", "Crosscue is broken", "Suspect: ",
		"issue #1 is opened", "stale is true", "it is queued", "issue #1 is closed", "result is delivered")
	w.run(t, 0, "get", "--crosshare-url", demo.after("--crosshare-url "), "--data-dir", demo.after("--data-dir "))
	demo.terminate(t)
	Equal(t, "folders left", Must(filepath.Glob(filepath.Join(w.dir, "miniwatch-demo*"))), nil)
	Equal(t, "requests to the services in the environment", len(w.site.TakeRequests())+len(w.hub.TakeRequests()), 0)
}
