//go:build linux

package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
)

func fetch(url string) []byte {
	resp, err := http.Get(url)
	check(err)
	defer resp.Body.Close()
	body := must(io.ReadAll(resp.Body))
	if resp.StatusCode != http.StatusOK {
		panic(string(body))
	}
	return body
}

const nginxConfig = `daemon off; worker_processes auto; pid %[1]s/pid; error_log stderr; events {}
http { access_log off; keepalive_requests 1000000; server { listen %[2]s; root %[1]s; } }`

func overHTTP() {
	d := serve(tenYears())
	defer d.stop()
	ours := d.url + "/v1/puzzles/2024-02-29"
	body := fetch(ours)

	root := newDir()
	for _, dir := range []string{scratch, root} { // nginx's workers drop root
		check(os.Chmod(dir, 0o755))
	}
	probe := must(net.Listen("tcp", "127.0.0.1:0"))
	check(probe.Close())
	check(os.WriteFile(filepath.Join(root, "puzzle"), body, 0o644))
	check(os.WriteFile(filepath.Join(root, "nginx.conf"), fmt.Appendf(nil, nginxConfig, root, probe.Addr()), 0o644))
	nginx := exec.Command("nginx", "-c", filepath.Join(root, "nginx.conf"))
	nginx.Stderr = os.Stderr
	check(nginx.Start())
	defer daemon{Cmd: nginx}.stop()

	// The limit for any Go server: net/http with the bytes in memory.
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))
	defer bare.Close()
	time.Sleep(time.Second)

	for _, peer := range []struct{ name, url string }{{"nginx", fmt.Sprintf("http://%s/puzzle", probe.Addr())}, {"bare net/http", bare.URL}} {
		ratio, a, b := compare(5, wrk(ours), wrk(peer.url))
		row("Stored puzzle over HTTP ÷ "+peer.name, ratio, "%.0f/s against %.0f/s", a, b)
	}
}

func wrk(url string) func() float64 {
	return func() (rate float64) {
		output := string(must(exec.Command("wrk", "-t1", "-c32", "-d2s", url).Output()))
		if strings.Contains(output, "Non-2xx") {
			panic(output)
		}
		_, figure, _ := strings.Cut(output, "Requests/sec:")
		must(fmt.Sscan(figure, &rate))
		return rate
	}
}

// idle lets a daemon run its canary and its daily download, and then watches it for a minute.
func idle() {
	const target = 15 // MiB
	standIn := httptest.NewServer(fixtures.NewCrosshare(time.Now))
	defer standIn.Close()
	d := serve(newDir(), "--daily", "--crosshare-url", standIn.URL, "--pace", "0")
	defer d.stop()
	time.Sleep(15 * time.Second)
	before := cpuTime(d.Process.Pid)
	time.Sleep(time.Minute)
	pid := d.Process.Pid
	row("Idle daemon ÷ 15 MiB", resident(pid, "VmRSS")/target, "%.1f MiB resident, %.1f of it the program's own file; %.0f ms of CPU a minute",
		resident(pid, "VmRSS"), resident(pid, "RssFile"), cpuTime(pid)-before)
}

// cpuTime returns milliseconds.
func cpuTime(pid int) (total float64) {
	for _, path := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		var nanoseconds float64
		must(fmt.Sscan(string(must(os.ReadFile(path))), &nanoseconds))
		total += nanoseconds / 1e6
	}
	return total
}
