//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// compare runs a and b in turn, changing who goes first, and returns the
// median of a/b and the median of each.
func compare(rounds int, a, b func() float64) (ratio, medianA, medianB float64) {
	var as, bs, ratios []float64
	for round := range rounds {
		if round%2 == 0 {
			as = append(as, a())
			bs = append(bs, b())
		} else {
			bs = append(bs, b())
			as = append(as, a())
		}
		ratios = append(ratios, as[round]/bs[round])
	}
	return median(ratios), median(as), median(bs)
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

// milliseconds returns a measure of how long one call takes, over that many calls.
func milliseconds(calls int, call func()) func() float64 {
	return func() float64 {
		total := seconds(func() {
			for range calls {
				call()
			}
		})
		return 1000 * total / float64(calls)
	}
}

// resident reads a line such as VmRSS of a running process, in MiB. It is 0 once that has ended.
func resident(pid int, field string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kib float64
	_, _ = fmt.Sscan(rest, &kib)
	return kib / 1024
}

// cpuTime returns the milliseconds that a process has run for.
func cpuTime(pid int) (total float64) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		var nanoseconds float64
		must(fmt.Sscan(string(must(os.ReadFile(path))), &nanoseconds))
		total += nanoseconds / 1e6
	}
	return total
}
