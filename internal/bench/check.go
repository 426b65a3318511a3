//go:build linux

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/base/testkit"
)

// firstRelease is miniwatch 0.1.0, whose check has no contract, evidence or changes.
const firstRelease = "8d0d67c"

// wholeCheck times `miniwatch canary` on loopback, with a last pass on record.
func wholeCheck() {
	source := newDir()
	unpack := exec.Command("sh", "-c", `git archive "$0" | tar -x -C "$1"`, firstRelease, source)
	unpack.Dir = testkit.Root()
	unpack.Stderr = os.Stderr
	check(unpack.Run())
	released := build(source)

	if recorded, ok := testkit.RecordedSite(); ok {
		compareChecks("recorded site", recorded, released)
	}
	compareChecks("stand-in", fixtures.NewCrosshare(testkit.NewClock(testkit.RecordedAt).Now), released)
}

func compareChecks(name string, handler http.Handler, released string) {
	server := httptest.NewServer(handler)
	defer server.Close()
	canary := func(program string, flags ...string) func() float64 {
		args := append([]string{
			"canary", "--crosshare-url", server.URL, "--pace", "0", "--now", testkit.RecordedAt, "--data-dir", newDir(),
		}, flags...)
		once := milliseconds(1, func() {
			cmd := exec.Command(program, args...)
			cmd.Env = []string{}
			check(cmd.Run())
		})
		once() // makes the data directory
		return once
	}

	ratio, ours, theirs := compare(51, canary(binary()), canary(released))
	row("`canary` ÷ that of 0.1.0: "+name, ratio, "%.1f ms against %.1f ms", ours, theirs)

	recording := filepath.Join(newDir(), "run.har")
	canary(binary(), "--record", recording)
	ratio, replayed, live := compare(31, canary(binary(), "--replay", recording), canary(binary()))
	row(fmt.Sprint("`canary --replay` ÷ `canary`: ", name), ratio, "%.1f ms against %.1f ms", replayed, live)
}
