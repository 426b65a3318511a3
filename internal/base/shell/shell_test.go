//go:build unix

package shell_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/miniwatch/miniwatch/internal/base/shell"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// lineVariable makes the test binary run a line, so that a test can kill it.
const lineVariable = "SHELL_TEST_LINE"

func TestMain(m *testing.M) {
	if line := os.Getenv(lineVariable); line != "" {
		_ = shell.Run(context.Background(), line, os.Environ(), io.Discard)
		return
	}
	m.Run()
}

// child is a background process that holds a named pipe open for as long as it lives.
type child struct {
	path string
	pipe *bufio.Reader
}

func newChild(t *testing.T) *child {
	path := filepath.Join(t.TempDir(), "pipe")
	OK(t, syscall.Mkfifo(path, 0o600))
	return &child{path: path}
}

// line starts the child, which ignores a polite request to end.
func (c *child) line() string {
	return "exec 3>'" + c.path + "'; (trap '' TERM HUP; exec sleep 900) & echo started >&3; "
}

func (c *child) awaitStart(t *testing.T) {
	pipe := Must(os.Open(c.path))
	t.Cleanup(func() { _ = pipe.Close() })
	c.pipe = bufio.NewReader(pipe)
	Equal(t, "the child says", Must(c.pipe.ReadString('\n')), "started\n")
}

// awaitEnd blocks, until the test times out, while the child lives.
func (c *child) awaitEnd() { Must(io.ReadAll(c.pipe)) }

func TestChildrenDieWhenTheCommandEnds(t *testing.T) {
	t.Parallel()
	child := newChild(t)
	result := make(chan error)
	go func() { result <- shell.Run(t.Context(), child.line()+"true", os.Environ(), io.Discard) }()
	child.awaitStart(t)
	OK(t, <-result)
	child.awaitEnd()
}

func TestChildrenDieWhenTheContextEnds(t *testing.T) {
	t.Parallel()
	child := newChild(t)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() { result <- shell.Run(ctx, child.line()+"wait", os.Environ(), io.Discard) }()
	child.awaitStart(t)
	cancel()
	Equal(t, "error", <-result, context.Canceled)
	child.awaitEnd()
}

func TestChildrenDieWhenWeAreKilled(t *testing.T) {
	t.Parallel()
	child := newChild(t)
	us := exec.Command(Must(os.Executable()))
	us.Env = append(os.Environ(), lineVariable+"="+child.line()+"wait")
	OK(t, us.Start())
	child.awaitStart(t)
	OK(t, us.Process.Kill())
	Fails(t, us.Wait(), "killed")
	child.awaitEnd()
}

func TestOnlyACommandThatRanHasAnExitStatus(t *testing.T) {
	t.Parallel()
	for line, ran := range map[string]bool{"exit 1": true, "./no-such-command": false, "/": false} {
		err := shell.Run(t.Context(), line, nil, io.Discard)
		Fails(t, err, "exit status")
		_, hasExited := errors.AsType[*exec.ExitError](err)
		Equal(t, line, hasExited, ran)
	}
}

func TestNoEnvironmentIsAnEmptyOne(t *testing.T) {
	t.Setenv("MADE_UP", "value")
	var output strings.Builder
	OK(t, shell.Run(t.Context(), `echo "[$MADE_UP]"`, nil, &output))
	Equal(t, "output", output.String(), "[]\n")
}
