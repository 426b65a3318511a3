package main

import (
	"os"
	"strings"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

type registryCmd struct {
	Since  string `placeholder:"YYYY-MM" help:"The first month. The default is all that is stored."`
	Format string `default:"table" placeholder:"table|csv|sql" help:"The SQL loads into SQLite and Cloudflare D1."`
}

func (registryCmd) Help() string {
	return examples("registry --since 2026-11", "registry --format sql | sqlite3 server.db")
}

func (cmd registryCmd) Run(c *cli) error {
	format := strings.ToLower(cmd.Format)
	if c.JSON && format != "table" {
		return fail.Usage("--json and --format both choose the output; use one")
	}
	a, err := c.open(anySite)
	if err != nil {
		return err
	}
	registry := a.Puzzles.Registry
	switch format {
	case "table":
		return cmd.list(c, registry)
	case "csv":
		return registry.WriteCSV(c.ctx, os.Stdout, cmd.Since)
	case "sql":
		return registry.WriteSQL(c.ctx, os.Stdout, cmd.Since)
	default:
		return fail.Usage("%.20q is not a registry format; use --format table, csv or sql, or --json", cmd.Format)
	}
}

func (cmd registryCmd) list(c *cli, registry *app.Registry) error {
	listed, err := registry.List(c.ctx, cmd.Since)
	if err != nil {
		return err
	}
	return report(c, listed, func(p printer) {
		if len(listed.Entries) == 0 {
			p.line("The registry has no days to show. `miniwatch list YYYY-MM` adds a month, and so does a canary.")
			return
		}
		p.row("DATE", "ID", "FIRST SEEN", "FORMER IDS")
		for _, entry := range listed.Entries {
			p.row(entry.Date.String(), entry.ID, text.Stamp(entry.FirstSeenAt), strings.Join(entry.FormerIDs, " "))
		}
	})
}
