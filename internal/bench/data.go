//go:build linux

package main

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// Nothing listens here: what is measured must come from the data directory.
const site = "http://127.0.0.1:9"

// today lies ten years after the stand-in's first mini.
var today = time.Date(2030, time.April, 20, 12, 0, 0, 0, time.UTC)

// filled returns a data directory with that many days of minis, and results
// shared among as many players as it takes for each to have solved every day.
func filled(days, results int) string {
	now, dir := func() time.Time { return today }, newDir()
	network := fixtures.Network{strings.TrimPrefix(site, "http://"): fixtures.NewCrosshare(now)}
	a := must(app.New(app.Config{DataDir: dir, CrosshareURL: site, Pace: scraper.NoPace, Now: now, Transport: func(string) http.RoundTripper { return network }}))
	defer a.Close()
	var solves []string
	for n := range days {
		day := today.AddDate(0, 0, -n)
		_, _, err := a.Puzzles.Puzzle(ctx, day.Format(time.DateOnly), archive.Default)
		check(err)
		solves = append(solves, apptest.Body(day, day, 91_000))
	}
	for player := "me"; results > 0; results, player = results-days, fmt.Sprint("p", results) {
		must(a.Results.SubmitBodies(ctx, player, strings.NewReader(strings.Join(solves[:min(days, results)], "\n"))))
	}
	must(a.Watches.Selected()[0].Check(ctx))
	return dir
}

var (
	nearEmpty = sync.OnceValue(func() string { return filled(1, 1) })
	oneYear   = sync.OnceValue(func() string { return filled(365, 10_000) })
	tenYears  = sync.OnceValue(func() string { return filled(3650, 100_000) })
)

func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary(), args...)
	cmd.Dir, cmd.Env = scratch, []string{"MINIWATCH_DATA_DIR=" + dir, "MINIWATCH_CROSSHARE_URL=" + site}
	return cmd
}

// run returns a command's time in milliseconds.
func run(dir string, args ...string) float64 {
	cmd := command(dir, append(args, "--now", today.Format(time.RFC3339))...)
	cmd.Stderr = os.Stderr
	return 1000 * seconds(func() { check(cmd.Run()) })
}

// resident reads a line such as VmRSS of a running process, in MiB.
func resident(pid int, field string) (mib float64) {
	status, _ := os.ReadFile(filepath.Join("/proc", fmt.Sprint(pid), "status"))
	_, rest, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(rest, &mib)
	return mib / 1024
}

type daemon struct {
	*exec.Cmd
	url string
}

func serve(dir string, args ...string) daemon {
	d := daemon{Cmd: command(dir, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)}
	log := bufio.NewScanner(must(d.StderrPipe()))
	check(d.Start())
	for d.url == "" && log.Scan() {
		_, rest, _ := strings.Cut(log.Text(), " url=")
		d.url, _, _ = strings.Cut(rest, " ")
	}
	return d
}

func (d daemon) stop() {
	check(d.Process.Signal(syscall.SIGTERM))
	check(d.Wait())
}
