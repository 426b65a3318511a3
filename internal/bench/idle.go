//go:build linux

package main

import (
	"net/http/httptest"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
)

// idle lets a daemon run its canary and its daily download, and then watches it through its second minute.
func idle() {
	const target = 15 // MiB
	standIn := httptest.NewServer(fixtures.NewCrosshare(time.Now))
	defer standIn.Close()
	d := serve(newDir(), "--daily", "--crosshare-url", standIn.URL, "--pace", "0")
	defer d.stop()
	pid := d.Process.Pid

	time.Sleep(65 * time.Second)
	before := cpuTime(pid)
	peak := 0.0
	for range 60 {
		time.Sleep(time.Second)
		peak = max(peak, resident(pid, "VmRSS"))
	}
	row("Idle daemon ÷ 15 MiB", peak/target,
		"%.1f MiB resident, %.1f of it the program's own file; %.0f ms of CPU a minute",
		peak, resident(pid, "RssFile"), cpuTime(pid)-before)
}
