//go:build linux

package main

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/miniwatch/miniwatch/internal/app/apptest"
)

// dataSet is a data directory, its backup, and a file with as many results.
type dataSet struct {
	dir, backup, bodies string
}

func newDataSet(dir string, results int) dataSet {
	set := dataSet{
		dir:    dir,
		backup: filepath.Join(newDir(), "backup.jsonl"),
		bodies: filepath.Join(newDir(), "bodies.jsonl"),
	}
	var bodies strings.Builder
	for i := range results {
		day := today.AddDate(0, 0, -i%3650)
		bodies.WriteString(strings.Replace(apptest.Body(day, day, 91_000), "madeUpMiniOf", randomID(), 1) + "\n")
	}
	check(os.WriteFile(set.bodies, []byte(bodies.String()), 0o600))
	run(dir, "export", set.backup)
	return set
}

// The commands that handle a whole data set. Each returns its seconds and its peak MiB.

func (s dataSet) export() (float64, float64) { return runWatched(s.dir, "export", s.backup) }

func (s dataSet) restore() (float64, float64) { return runWatched(newDir(), "import", s.backup) }

func (s dataSet) list() (float64, float64) { return runWatched(s.dir, "outbox", "list") }

func (s dataSet) submit() (float64, float64) {
	return runWatched(newDir(), "submit", "--queue-only", "--file", s.bodies)
}

func scale() {
	large := newDataSet(tenYears(), 100_000)
	usual := newDataSet(oneYear(), 10_000)
	tenTimes("export", dataSet.export, large, usual)
	tenTimes("import", dataSet.restore, large, usual)
	tenTimes("submit --file", dataSet.submit, large, usual)
	tenTimes("outbox list", dataSet.list, large, usual)

	ratio, importing, exporting := compare(3, timeOnly(large.restore), timeOnly(large.export))
	row("`import` ÷ `export`: 100,000 results", ratio, "%.2f s against %.2f s", importing, exporting)

	sixReaders(large.dir)
	ratio, big, small := compare(5, statusPage(large.dir), statusPage(usual.dir))
	row("Status page: ten times the size", ratio, "%.1f ms against %.1f ms", big, small)
}

func timeOnly(work func() (elapsed, peak float64)) func() float64 {
	return func() float64 {
		elapsed, _ := work()
		return elapsed
	}
}

// tenTimes gives the ratio of peak memory, which should stay flat. Time should grow tenfold at most.
func tenTimes(name string, work func(dataSet) (elapsed, peak float64), large, usual dataSet) {
	times := map[dataSet][]float64{}
	peakOn := func(set dataSet) func() float64 {
		return func() float64 {
			elapsed, peak := work(set)
			times[set] = append(times[set], elapsed)
			return peak
		}
	}
	ratio, big, small := compare(3, peakOn(large), peakOn(usual))
	row("`"+name+"`: memory at ten times the size", ratio, "%.0f MiB against %.0f MiB; %.2f s against %.2f s",
		big, small, median(times[large]), median(times[usual]))
}

func sixReaders(dir string) {
	const target = 100 // MiB
	d := serve(dir)
	defer d.stop()
	var sizes [6]int64
	elapsed := seconds(func() {
		var readers sync.WaitGroup
		for i := range sizes {
			readers.Go(func() { sizes[i] = drain(d.url + "/v1/outbox?all") })
		}
		readers.Wait()
	})
	peak := resident(d.Process.Pid, "VmHWM")
	row("`GET /v1/outbox`, 100,000 entries, six readers ÷ 100 MiB", peak/target,
		"peak %.0f MiB; %d MB each in %.1f s", peak, sizes[0]>>20, elapsed)
}

func drain(url string) int64 {
	resp, err := http.Get(url)
	check(err)
	defer resp.Body.Close()
	return must(io.Copy(io.Discard, resp.Body))
}

func statusPage(dir string) func() float64 {
	return func() float64 {
		d := serve(dir)
		defer d.stop()
		fetch(d.url)
		return milliseconds(100, func() { fetch(d.url) })()
	}
}
