package main

import (
	"bytes"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// binary is the program under test, built as users build it.
var binary string

func TestMain(m *testing.M) {
	dir := Must(os.MkdirTemp("", "miniwatch-test"))
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "miniwatch")
	if output, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	// These tests mostly wait for processes, so more of them than there are cores can run at once.
	_ = flag.Set("test.parallel", "8")
	m.Run()
}

// world is the three stand-ins on loopback, and an environment that leads only to them.
type world struct {
	site      *fixtures.Crosshare
	hub       *fixtures.GitHub
	boards    *fixtures.Boards
	boardsURL string
	dir       string
	env       []string
}

func newWorld(cleanup func(func()), dir string, now func() time.Time) *world {
	w := &world{
		site:   fixtures.NewCrosshare(now),
		hub:    fixtures.NewGitHub(now),
		boards: fixtures.NewBoards(now),
		dir:    dir,
	}
	serve := func(standIn http.Handler) string {
		server := httptest.NewServer(standIn)
		cleanup(server.Close)
		return server.URL
	}
	w.boardsURL = serve(w.boards)
	w.env = []string{
		"PATH=" + filepath.Dir(binary) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TZ=Pacific/Kiritimati",
		"TMPDIR=" + dir,
		"MINIWATCH_DATA_DIR=" + filepath.Join(dir, "data"),
		"MINIWATCH_PACE=0",
		"MINIWATCH_LISTEN=127.0.0.1:0",
		"MINIWATCH_CROSSHARE_URL=" + serve(w.site),
		"MINIWATCH_BOARDS_URL=" + w.boardsURL,
		"GITHUB_API_URL=" + serve(w.hub),
		"GITHUB_TOKEN=" + fixtures.GitHubToken,
	}
	return w
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Env, cmd.Dir = slices.Clone(w.env), w.dir
	return cmd
}

// run returns a command's stdout, and checks its exit code.
func (w *world) run(t *testing.T, code int, args ...string) []byte {
	t.Helper()
	cmd, stderr := w.command(args...), &strings.Builder{}
	cmd.Stderr = stderr
	stdout, _ := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		t.Fatalf("%q exited %d, want %d:\n%s%s", args, cmd.ProcessState.ExitCode(), code, stdout, stderr)
	}
	return stdout
}

// process is a command that keeps running.
type process struct {
	*exec.Cmd
	mu     sync.Mutex
	output bytes.Buffer
}

func (w *world) start(t *testing.T, args ...string) *process {
	p := &process{Cmd: w.command(args...)}
	p.Stdout, p.Stderr = p, p
	OK(t, p.Start())
	t.Cleanup(p.kill)
	return p
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(b)
}

func (p *process) printed() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// after returns the word that follows prefix in the output, or "".
func (p *process) after(prefix string) string {
	_, rest, _ := strings.Cut(p.printed(), prefix)
	return strings.TrimRight(append(strings.Fields(rest), "")[0], ";")
}

func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}
