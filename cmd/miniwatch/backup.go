package main

import (
	"os"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

type exportCmd struct {
	File  string `arg:"" help:"Where to write it, or - for stdout."`
	Force bool   `help:"Overwrite a file that is not a backup."`
}

func (exportCmd) Help() string {
	return "It is safe while the daemon runs, and holds no credentials.\n\n" + examples("export backup.jsonl")
}

func (cmd exportCmd) Run(c *cli) error {
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	if cmd.File == "-" {
		_, err := a.Backup.ExportTo(c.ctx, os.Stdout)
		return err
	}
	exported, err := a.Backup.Export(c.ctx, cmd.File, cmd.Force)
	if err != nil {
		return err
	}
	return report(c, exported, func(p printer) { p.line("Wrote %s to %s.", text.Count(exported.Records, "record"), exported.Path) })
}

type importCmd struct {
	File string `arg:"" help:"A file that export wrote."`
}

func (importCmd) Help() string {
	return "Older data never replaces newer, and importing twice is the same as once.\n\n" + examples("import backup.jsonl")
}

func (cmd importCmd) Run(c *cli) error {
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	tally, err := a.Backup.Import(c.ctx, cmd.File)
	if err != nil && miniwatch.ProblemOf(err).Kind != miniwatch.Incomplete {
		return err
	}
	return reportPartial(c, tally, err, func(p printer) {
		p.line("Merged %d of %s; %d were here already.", tally.Merged, text.Count(tally.Records, "record"), tally.Records-tally.Merged-tally.Skipped)
	})
}
