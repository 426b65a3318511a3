//go:build linux

package main

import (
	"fmt"
	"strings"
)

// cli times whole commands on ten years of data against a near-empty directory.
func cli() {
	for _, typed := range []string{"get -o - --format json", "list", "status", "runs", "registry --since 2030-04"} {
		args := strings.Fields(typed)
		run(tenYears(), args...) // the first status counts the solves
		againstNearEmpty("`"+args[0]+"`", func(dir string) float64 { return run(dir, args...) })
	}

	solvingTime := 10
	correct := func(dir string) float64 {
		solvingTime++
		return run(dir, "submit", "today", "--queue-only", "--time", fmt.Sprint(solvingTime))
	}
	againstNearEmpty("`submit`", correct)
	againstNearEmpty("`status` just after a corrected result", func(dir string) float64 {
		correct(dir)
		return run(dir, "status")
	})
}

func againstNearEmpty(work string, measure func(dir string) float64) {
	ratio, large, small := compare(31,
		func() float64 { return measure(tenYears()) },
		func() float64 { return measure(nearEmpty()) })
	row(work+": ten years ÷ near-empty", ratio, "%.1f ms against %.1f ms", large, small)
}
