package main

import (
	"context"
	"errors"

	"github.com/miniwatch/miniwatch"
)

// Exit codes.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitUndelivered
)

// errReported fails a command whose output has said why.
var errReported = errors.New("reported")

// exit prints err, if there is one, and returns the exit code.
func (c *cli) exit(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errReported):
		return exitFailed
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	if c.JSON && !c.printed {
		_ = c.printJSON(errorJSON(err)) // the same goes to stderr
	}
	note("miniwatch: %v", err)

	switch miniwatch.KindOf(err) {
	case miniwatch.Usage:
		return exitUsage
	case miniwatch.Undelivered:
		return exitUndelivered
	default:
		return exitFailed
	}
}
