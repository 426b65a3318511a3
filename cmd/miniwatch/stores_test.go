//go:build unix

package main

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// damages spoil a database file: so that it cannot be opened, or only in its later pages.
var damages = map[string]func(file []byte) []byte{
	"whole": func([]byte) []byte { return bytes.Repeat([]byte("damage "), 1000) },
	"tables": func(file []byte) []byte {
		const sound = 3 * 4096 // the schema and the list of migrations
		return append(file[:sound:sound], bytes.Repeat([]byte{0xee}, len(file)-sound)...)
	},
}

func TestStoresFailApart(t *testing.T) {
	t.Parallel()
	for _, store := range []string{"archive.db", "outbox.db", "canary.db", "state.db", "boards/boards.db"} {
		for name, damage := range damages {
			t.Run(filepath.Base(store)+" "+name, func(t *testing.T) {
				t.Parallel()
				w := usedWorld(t)
				path := filepath.Join(w.dir, "data", store)
				OK(t, os.WriteFile(path, damage(Must(os.ReadFile(path))), 0o600))
				theRestWorks(t, w, filepath.Base(store))
			})
		}
	}
}

// usedWorld has a puzzle, a run, standings and a result that waits.
func usedWorld(t *testing.T) *world {
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	w.env = append(w.env, "MINIWATCH_GITHUB_REPO="+fixtures.GitHubRepo)
	w.run(t, 0, "get")
	w.run(t, 0, "canary")
	w.run(t, 0, "boards", "join", w.boards.Invite(), "--name", "Solver")
	w.run(t, 0, "submit", "today", "--time", "91", "--queue-only")
	return w
}

func theRestWorks(t *testing.T, w *world, damaged string) {
	status := string(w.run(t, 0, "status"))
	Contains(t, status, damaged+" is damaged")
	if damaged != "archive.db" {
		Contains(t, status, "1 puzzle")
		w.run(t, 0, "show", "--offline")
		Contains(t, string(w.run(t, 0, "list", "--offline")), fixtures.Daily(time.Now()).ID)
	}
	if damaged != "outbox.db" {
		Contains(t, status, "1 queued")
	}

	recordOf := map[string]string{"archive.db": "puzzle", "outbox.db": "outbox", "canary.db": "run"}
	exported, _ := w.command("export", "-").CombinedOutput()
	for store, kind := range recordOf {
		if store == damaged {
			Contains(t, string(exported), damaged+" is damaged")
		} else {
			Contains(t, string(exported), `"kind":"`+kind+`"`)
		}
	}

	w.site.SetMarkup(fixtures.TagReordered)
	checked := string(w.run(t, 1, "canary", "--json"))
	Contains(t, checked, `"action":"opened"`)
	if damaged != "boards.db" { // the one store that a check does not use
		Contains(t, checked, damaged+" is damaged")
	}

	w.site.SetMarkup(0)
	daemon := w.start(t, "serve")
	Eventually(t, "the issue to close", func() bool { return apptest.Issues(w.hub) == "closed+1" })
	if damaged != "outbox.db" {
		Eventually(t, "the result", func() bool { return len(w.boards.Results("Solver")) == 1 })
	}
	Contains(t, daemon.printed(), damaged+" is damaged")
	Equal(t, "the status page", statusOf(t, daemon.after("url=")+"/", ""), http.StatusOK)
}

// statusOf makes a GET, or a POST if there is a body.
func statusOf(t *testing.T, url, body string) int {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	resp, err := http.DefaultClient.Do(Must(http.NewRequest(method, url, strings.NewReader(body))))
	OK(t, err)
	defer resp.Body.Close()
	return resp.StatusCode
}

func TestADaemonAcknowledgesNothingOnceItsFileIsGone(t *testing.T) {
	t.Parallel()
	for name, swap := range map[string]func(data string) error{
		"directory deleted": func(data string) error {
			// It is moved first, since the daemon may make a lock file in it at any moment.
			OK(t, os.Rename(data, data+".gone"))
			return os.RemoveAll(data + ".gone")
		},
		"outbox replaced": func(data string) error {
			path := filepath.Join(data, "outbox.db")
			OK(t, os.WriteFile(path+".copy", Must(os.ReadFile(path)), 0o600))
			return os.Rename(path+".copy", path)
		},
	} {
		w := newWorld(t.Cleanup, t.TempDir(), time.Now)
		daemon := w.start(t, "serve")
		Eventually(t, "the first run", func() bool { return daemon.after("status=") == "pass" })
		url := daemon.after("url=")
		Equal(t, "a result before", statusOf(t, url+"/v1/results", apptest.Body(time.Now(), time.Now(), 5000)), 202)

		OK(t, swap(filepath.Join(w.dir, "data")))

		Equal(t, name, statusOf(t, url+"/v1/results", apptest.Body(time.Now(), time.Now(), 6000)), 500)
		Equal(t, name+": health", statusOf(t, url+"/healthz", ""), http.StatusServiceUnavailable)
	}
}
