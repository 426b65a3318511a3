//go:build linux

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/testkit"
)

var binary = sync.OnceValue(func() string { return build(testkit.Root()) })

// build builds the program in a source tree as a release is built.
func build(source string) (path string) {
	path = filepath.Join(newDir(), "miniwatch")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/miniwatch")
	cmd.Dir = source
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	check(cmd.Run())
	return path
}

func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary(), args...)
	cmd.Dir = scratch
	cmd.Env = []string{"MINIWATCH_DATA_DIR=" + dir, "MINIWATCH_CROSSHARE_URL=" + site}
	return cmd
}

// commandToday is a command whose clock stands at the day of the stored data.
func commandToday(dir string, args ...string) *exec.Cmd {
	cmd := command(dir, args...)
	cmd.Env = append(cmd.Env, "MINIWATCH_NOW="+today.Format(time.RFC3339))
	return cmd
}

// run returns a command's time in milliseconds.
func run(dir string, args ...string) float64 {
	cmd := commandToday(dir, args...)
	return 1000 * seconds(func() { check(cmd.Run()) })
}

// runWatched samples the peak memory, since the figure at exit includes our own from before the exec.
func runWatched(dir string, args ...string) (elapsed, peakMiB float64) {
	cmd := commandToday(dir, args...)
	cmd.Stderr = os.Stderr
	start := time.Now()
	check(cmd.Start())
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			check(err)
			return time.Since(start).Seconds(), peakMiB
		case <-time.After(5 * time.Millisecond):
			peakMiB = max(peakMiB, resident(cmd.Process.Pid, "VmHWM"))
		}
	}
}

type daemon struct {
	*exec.Cmd
	url string
}

func serve(dir string, args ...string) daemon {
	d := daemon{Cmd: command(dir, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)}
	log := must(d.StderrPipe())
	check(d.Start())
	lines := bufio.NewScanner(log)
	for d.url == "" && lines.Scan() {
		_, rest, _ := strings.Cut(lines.Text(), " url=")
		d.url, _, _ = strings.Cut(rest, " ")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return d
}

func (d daemon) stop() {
	check(d.Process.Signal(syscall.SIGTERM))
	check(d.Wait())
}
