//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/internal/app/apptest"
)

func cli() {
	serial := 0
	for _, typed := range []string{"get -o - --format json", "list", "status", "submit today --queue-only --time"} {
		on := func(dir string) func() float64 {
			return func() float64 {
				args := strings.Fields(typed)
				if serial++; args[0] == "submit" {
					args = append(args, fmt.Sprint(10+serial))
				}
				return run(dir, args...)
			}
		}
		ratio, large, small := compare(51, on(tenYears()), on(nearEmpty()))
		row(fmt.Sprintf("`%s`: ten years ÷ near-empty", strings.Fields(typed)[0]), ratio, "%.1f ms against %.1f ms", large, small)
	}

	// The one case that the saved record of solves does not cover.
	afterCorrection := func(dir string) func() float64 {
		return func() float64 {
			serial++
			run(dir, "submit", "today", "--queue-only", "--time", fmt.Sprint(10+serial))
			return run(dir, "status")
		}
	}
	ratio, large, small := compare(11, afterCorrection(tenYears()), afterCorrection(nearEmpty()))
	row("`status` just after a corrected result: ten years ÷ near-empty", ratio, "%.1f ms against %.1f ms", large, small)
}

func scale() {
	type size struct {
		dir, backup, bodies string
	}
	prepare := func(dir string, results int) size {
		s := size{dir, filepath.Join(newDir(), "backup.jsonl"), filepath.Join(newDir(), "bodies.jsonl")}
		var bodies strings.Builder
		for i := range results {
			day := today.AddDate(0, 0, -i%3650)
			bodies.WriteString(strings.Replace(apptest.Body(day, day, 91_000), "madeUpMiniOf", randomID(), 1) + "\n")
		}
		check(os.WriteFile(s.bodies, []byte(bodies.String()), 0o600))
		run(dir, "export", s.backup)
		return s
	}
	large, usual := prepare(tenYears(), 100_000), prepare(oneYear(), 10_000)
	for _, c := range []struct {
		name string
		call func(size) (dir string, args []string)
	}{
		{"export", func(s size) (string, []string) { return s.dir, []string{"export", s.backup} }},
		{"import", func(s size) (string, []string) { return newDir(), []string{"import", s.backup} }},
		{"submit --file", func(s size) (string, []string) {
			return newDir(), []string{"submit", "--queue-only", "--file", s.bodies}
		}},
		{"outbox list", func(s size) (string, []string) { return s.dir, []string{"outbox", "list"} }},
	} {
		peaks := map[size][]float64{}
		on := func(s size) func() float64 {
			return func() float64 {
				elapsed, peak := runWatched(c.call(s))
				peaks[s] = append(peaks[s], peak)
				return elapsed
			}
		}
		ratio, big, small := compare(3, on(large), on(usual))
		row("`"+c.name+"`: ten times the size", ratio, "%.2f s against %.2f s; peak %.0f MiB against %.0f MiB", big, small, median(peaks[large]), median(peaks[usual]))
	}

	page := func(dir string) func() float64 {
		return func() float64 {
			d := serve(dir)
			defer d.stop()
			fetch(d.url)
			rate, _ := load(1, 200, func() { fetch(d.url) })
			return 1000 / rate
		}
	}
	ratio, big, small := compare(5, page(large.dir), page(usual.dir))
	row("Status page: ten times the size", ratio, "%.1f ms against %.1f ms", big, small)
}

// runWatched samples the peak memory, since the figure at exit includes our own from before the exec.
func runWatched(dir string, args []string) (elapsed, peakMiB float64) {
	cmd, done := command(dir, args...), make(chan error)
	elapsed = seconds(func() {
		check(cmd.Start())
		go func() { done <- cmd.Wait() }()
		for {
			select {
			case err := <-done:
				check(err)
				return
			case <-time.After(5 * time.Millisecond):
				peakMiB = max(peakMiB, resident(cmd.Process.Pid, "VmHWM"))
			}
		}
	})
	return elapsed, peakMiB
}
