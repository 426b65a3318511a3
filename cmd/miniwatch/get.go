package main

import (
	"os"

	"github.com/schollz/progressbar/v3"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

type getCmd struct {
	When words `arg:"" optional:"" help:"today, yesterday, a date, an id, a link or a month; else the newest mini."`

	Output string `short:"o" placeholder:"FILE|DIR/|-" help:"Where to save. The default is the current folder."`
	Format string `placeholder:"puz|ipuz|json" help:"The default is puz, or ipuz where .puz cannot hold the puzzle."`
	offlineFlag
	Refresh bool `help:"Fetch it again."`
	Force   bool `help:"Overwrite a different file."`
}

func (getCmd) Help() string {
	return examples("get", "get 2026-11-20 --format ipuz", "get 2026-11 -o minis/")
}

func (cmd getCmd) Run(c *cli) error {
	req, err := cmd.request(c)
	if err != nil {
		return err
	}
	a, err := c.open()
	if err != nil {
		return err
	}
	saved, err := a.Puzzles.Get(c.ctx, req)
	if err != nil && miniwatch.KindOf(err) != miniwatch.Incomplete {
		return err
	}
	c.noteStale(saved.Freshness)
	noteShortfalls(saved)
	if req.Stream != nil {
		return nil
	}
	return reportPartial(c, saved, err, func(p printer) {
		for _, file := range saved.Files {
			p.line("%s", file.Path)
		}
	})
}

func noteShortfalls(saved app.Saved) {
	for _, skip := range saved.Skipped {
		note("skipped %s (%s): %s", skip.Date, skip.Kind, skip.Message)
	}
	for _, file := range saved.Files {
		if file.Lossy {
			note("lossy: %s came from Crosshare's export, which can lose shading and circles", file.Path)
		}
	}
}

func (cmd getCmd) request(c *cli) (app.GetRequest, error) {
	streams := cmd.Output == "-"
	if cmd.Refresh && cmd.Offline {
		return app.GetRequest{}, fail.Usage("--refresh and --offline contradict each other; use one")
	}
	if streams && c.JSON {
		return app.GetRequest{}, fail.Usage("-o - and --json both write to stdout; " +
			"use --format json for the puzzle itself")
	}

	req := app.GetRequest{When: cmd.When.String(), Output: cmd.Output, Mode: cmd.mode(), Force: cmd.Force}
	if cmd.Refresh {
		req.Mode = archive.Refresh
	}
	if streams {
		req.Stream = toStdout
	}
	if isTerminal(os.Stderr) {
		req.Progress = progressBar()
	}
	if cmd.Format != "" {
		format, err := puzzle.ParseFormat(cmd.Format)
		if err != nil {
			return app.GetRequest{}, fail.Mark(miniwatch.Usage, err)
		}
		req.Format = format
	}
	return req, nil
}

func toStdout(file []byte, format puzzle.Format) error {
	if isTerminal(os.Stdout) {
		if format == puzzle.Puz {
			return fail.Usage("a .puz file is binary; redirect it, or use `miniwatch show`")
		}
		file = text.JSON(file)
	}
	_, err := os.Stdout.Write(file)
	return err
}

// progressBar draws nothing until it is first called, so a single puzzle gets no bar.
func progressBar() func(done, total int) {
	var bar *progressbar.ProgressBar
	return func(done, total int) {
		if bar == nil {
			bar = progressbar.NewOptions(total,
				progressbar.OptionSetWriter(os.Stderr),
				progressbar.OptionShowCount(),
				progressbar.OptionClearOnFinish(),
			)
		}
		_ = bar.Set(done)
	}
}
