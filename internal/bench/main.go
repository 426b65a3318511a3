//go:build linux

// Command bench measures miniwatch against its peers and its limits, and prints
// the table in docs/performance.md. It needs git, nginx and wrk.
//
//	go run -C internal/bench . [queue|parse|check|http|cli|idle|scale]...
package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/miniwatch/miniwatch/internal/base/testkit"
)

var (
	ctx     = context.Background()
	scratch string
)

var parts = []struct {
	name string
	run  func()
}{
	{name: "queue", run: queue},
	{name: "parse", run: parse},
	{name: "check", run: wholeCheck},
	{name: "http", run: overHTTP},
	{name: "cli", run: cli},
	{name: "idle", run: idle},
	{name: "scale", run: scale},
}

func main() {
	scratch = must(os.MkdirTemp("", "miniwatch-bench"))
	defer os.RemoveAll(scratch)
	fmt.Println("| Work | Ratio | Figures |\n|---|---:|---|")
	for _, part := range parts {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], part.name) {
			part.run()
		}
	}
}

func must[T any](value T, err error) T { return testkit.Must(value, err) }

func check(err error) { must(0, err) }

func newDir() string { return must(os.MkdirTemp(scratch, "")) }

func row(work string, ratio float64, format string, args ...any) {
	fmt.Printf("| %s | %.2f× | %s |\n", work, ratio, fmt.Sprintf(format, args...))
}
