//go:build unix

package shell

import (
	"context"
	"io"
	"os/exec"
	"syscall"
)

const shellPath = "/bin/sh"

// cannotRunCodes are the shell's exit statuses for "not executable" and "not found".
var cannotRunCodes = []int{126, 127}

func shellCommand(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, shellPath, "-c", line)
}

// family is a process group. Its leader is a guard that kills the group when its
// input closes, which the system does for us even if we are killed outright.
type family struct {
	guard    *exec.Cmd
	lifeline io.Closer
}

func newFamily() (*family, error) {
	// The guard ignores the signals that a script sends its own group to clean up.
	guard := exec.Command(shellPath, "-c", `trap "" HUP INT TERM; read -r line; kill -s KILL 0`)
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, err
	}
	return &family{guard: guard, lifeline: lifeline}, nil
}

func (f *family) start(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: f.guard.Process.Pid}
	return command.Start()
}

func (f *family) kill() {
	// The group's id cannot have been reused, since its leader has not been waited for.
	_ = syscall.Kill(-f.guard.Process.Pid, syscall.SIGKILL)
	_ = f.lifeline.Close()
	_ = f.guard.Wait()
}
