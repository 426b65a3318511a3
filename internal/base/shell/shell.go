// Package shell runs a command line so that nothing it starts outlives it, or us.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"time"
)

// outputGrace is how long a process that a command left behind may hold its output open.
const outputGrace = 250 * time.Millisecond

// Run runs a line in the system's shell, with that environment and no input, and
// writes both of its streams to output. It returns an [*exec.ExitError] only if
// the command was found and ran to its end, and ctx's error if that ended first.
func Run(ctx context.Context, line string, environment []string, output io.Writer) error {
	family, err := newFamily()
	if err != nil {
		return err
	}
	defer family.kill()

	command := shellCommand(ctx, line)
	command.Env = append([]string{}, environment...) // nil would mean all of ours
	command.Stdout = output
	command.Stderr = output
	command.WaitDelay = outputGrace
	if err := family.start(command); err != nil {
		return err
	}
	err = command.Wait()

	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case hasExited && slices.Contains(cannotRunCodes, exit.ExitCode()):
		return fmt.Errorf("the shell could not find or run it (exit status %d)", exit.ExitCode())
	}
	return err
}
