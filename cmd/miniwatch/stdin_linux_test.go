package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestFirstSignalEndsAWaitOnAPipe(t *testing.T) {
	t.Parallel()
	commands := [][]string{
		{"submit", "--file", "-"},
		{"boards", "login"},
		{"show", "/dev/stdin"},
		{"submit", "/dev/stdin"},
		{"canary", "--replay", "/dev/stdin"},
		{"canary", "--app", "/dev/stdin"},
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		for _, args := range commands {
			w := newWorld(t.Cleanup, t.TempDir(), time.Now)
			var stderr strings.Builder
			cmd := w.command(args...)
			cmd.Stderr = &stderr
			reader, stdin, err := os.Pipe()
			OK(t, err)
			cmd.Stdin = reader
			OK(t, cmd.Start())
			Must(stdin.WriteString(apptest.Body(time.Now(), time.Now(), 91_000)))
			Eventually(t, "the command to read", func() bool {
				return Must(unix.IoctlGetInt(int(reader.Fd()), unix.TIOCINQ)) == 0
			})

			OK(t, cmd.Process.Signal(signal))
			Fails(t, cmd.Wait(), "exit status 1")
			Contains(t, stderr.String(), "interrupted")
			OK(t, errors.Join(stdin.Close(), reader.Close()))
			Equal(t, "entries", len(Decode[app.Entries](w.run(t, 0, "outbox", "list", "--json")).Entries), 0)
		}
	}
}

// openTerminal returns the end of a new pseudo-terminal that a program uses.
func openTerminal(t *testing.T) *os.File {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no pseudo-terminals:", err)
	}
	t.Cleanup(func() { OK(t, keyboard.Close()) })
	OK(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number := Must(unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN))
	terminal := Must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0))
	t.Cleanup(func() { OK(t, terminal.Close()) })
	return terminal
}

func TestInterruptedLoginLeavesTheTerminalEchoing(t *testing.T) {
	t.Parallel()
	terminal := openTerminal(t)
	echoes := func() bool { return Must(unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)).Lflag&unix.ECHO != 0 }
	login := newWorld(t.Cleanup, t.TempDir(), time.Now).command("boards", "login")
	login.Stdin = terminal
	OK(t, login.Start())
	Eventually(t, "the echo to stop", func() bool { return !echoes() })

	OK(t, login.Process.Signal(os.Interrupt))
	Fails(t, login.Wait(), "exit status 1")
	Equal(t, "it echoes", echoes(), true)
}
