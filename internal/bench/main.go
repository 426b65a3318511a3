//go:build linux

// Command bench measures miniwatch against its peers and its limits, and prints
// the table in docs/performance.md. It needs nginx and wrk.
//
//	go run -C internal/bench . [queue|parse|http|cli|idle|scale]...
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/testkit"
)

var (
	ctx     = context.Background()
	scratch string
)

func main() {
	scratch = must(os.MkdirTemp("", "miniwatch-bench"))
	defer os.RemoveAll(scratch)
	fmt.Println("| Work | Ratio | Figures |\n|---|---:|---|")
	for _, part := range []struct {
		name string
		run  func()
	}{{"queue", queue}, {"parse", parse}, {"http", overHTTP}, {"cli", cli}, {"idle", idle}, {"scale", scale}} {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], part.name) {
			part.run()
		}
	}
}

func must[T any](value T, err error) T { return testkit.Must(value, err) }

func check(err error) { must(0, err) }

func newDir() string { return must(os.MkdirTemp(scratch, "")) }

// binary is built as a release is.
var binary = sync.OnceValue(func() string {
	path := filepath.Join(scratch, "miniwatch")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, "./cmd/miniwatch")
	build.Dir, build.Env, build.Stderr = testkit.Root(), append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(build.Run())
	return path
})

func row(work string, ratio float64, format string, args ...any) {
	fmt.Printf("| %s | %.2f× | %s |\n", work, ratio, fmt.Sprintf(format, args...))
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// compare runs a and b in turn, changing who goes first, and returns the
// median of a/b and the median of each.
func compare(rounds int, a, b func() float64) (ratio, medianA, medianB float64) {
	as, bs, ratios := make([]float64, rounds), make([]float64, rounds), make([]float64, rounds)
	for i := range rounds {
		if i%2 == 0 {
			as[i], bs[i] = a(), b()
		} else {
			bs[i], as[i] = b(), a()
		}
		ratios[i] = as[i] / bs[i]
	}
	return median(ratios), median(as), median(bs)
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}
