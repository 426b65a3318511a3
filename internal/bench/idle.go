//go:build linux

package main

import (
	"net/http/httptest"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
)

// idle lets a daemon run its canary and its daily download, and then watches it for a minute.
func idle() {
	const target = 15 // MiB
	standIn := httptest.NewServer(fixtures.NewCrosshare(time.Now))
	defer standIn.Close()
	d := serve(newDir(), "--daily", "--crosshare-url", standIn.URL, "--pace", "0")
	defer d.stop()
	pid := d.Process.Pid

	time.Sleep(15 * time.Second)
	before := cpuTime(pid)
	time.Sleep(time.Minute)
	total := resident(pid, "VmRSS")
	row("Idle daemon ÷ 15 MiB", total/target,
		"%.1f MiB resident, %.1f of it the program's own file; %.0f ms of CPU a minute",
		total, resident(pid, "RssFile"), cpuTime(pid)-before)
}
