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

	static, stopNginx := startNginx(body)
	defer stopNginx()
	// The limit for any Go server: net/http with the bytes in memory.
	bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))
	defer bare.Close()
	time.Sleep(time.Second)

	against := func(peer, url string) {
		ratio, a, b := compare(5, wrk(ours), wrk(url))
		row("Stored puzzle over HTTP ÷ "+peer, ratio, "%.0f/s against %.0f/s", a, b)
	}
	against("nginx", static)
	against("bare net/http", bare.URL)
}

// startNginx serves body as a static file.
func startNginx(body []byte) (url string, stop func()) {
	root := newDir()
	for _, dir := range []string{scratch, root} { // nginx's workers drop root
		check(os.Chmod(dir, 0o755))
	}
	probe := must(net.Listen("tcp", "127.0.0.1:0"))
	check(probe.Close())
	config := filepath.Join(root, "nginx.conf")
	check(os.WriteFile(config, fmt.Appendf(nil, nginxConfig, root, probe.Addr()), 0o644))
	check(os.WriteFile(filepath.Join(root, "puzzle"), body, 0o644))

	nginx := exec.Command("nginx", "-c", config)
	nginx.Stderr = os.Stderr
	check(nginx.Start())
	return fmt.Sprintf("http://%s/puzzle", probe.Addr()), daemon{Cmd: nginx}.stop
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
