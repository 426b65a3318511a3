package main

import (
	"os"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

type exportCmd struct {
	File  string `arg:"" help:"Where to write it, or - for stdout."`
	Force bool   `help:"Overwrite a file that is not a backup, or a backup with an incomplete one."`
}

func (exportCmd) Help() string {
	return "It is safe while the daemon runs, and holds no credentials. " +
		"If a store is damaged, the others are still written, and an earlier backup is kept.\n\n" +
		examples("export backup.jsonl")
}

func (cmd exportCmd) Run(c *cli) error {
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	if cmd.File == "-" {
		c.printed = true // an error in JSON would spoil a backup that is otherwise sound
		_, err := a.Backup.ExportTo(c.ctx, os.Stdout)
		return err
	}
	exported, err := a.Backup.Export(c.ctx, cmd.File, cmd.Force)
	if hasNoResult(err) {
		return err
	}
	return reportPartial(c, exported, err, func(p printer) {
		p.line("Wrote %s to %s.", text.Count(exported.Records, "record"), exported.Path)
	})
}

type importCmd struct {
	File string `arg:"" help:"A file that export wrote."`
}

func (importCmd) Help() string {
	return "Older data never replaces newer, and importing twice is the same as once.\n\n" +
		examples("import backup.jsonl")
}

func (cmd importCmd) Run(c *cli) error {
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	tally, err := a.Backup.Import(c.ctx, cmd.File)
	if hasNoResult(err) {
		return err
	}
	return reportPartial(c, tally, err, func(p printer) {
		records := text.Count(tally.Records, "record")
		p.line("Merged %d of %s; %d were here already.", tally.Merged, records, tally.Unchanged())
		if len(tally.Incomplete) > 0 {
			p.line("This backup lacks some or all of the %s, which could not be read when it was made.",
				strings.Join(tally.Incomplete, " and the "))
		}
	})
}

// hasNoResult reports a failure that leaves no result to print.
func hasNoResult(err error) bool {
	return err != nil && miniwatch.KindOf(err) != miniwatch.Incomplete
}
