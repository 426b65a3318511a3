package main

import "github.com/miniwatch/miniwatch/internal/base/version"

type versionCmd struct{}

func (versionCmd) Help() string { return examples("version") }

func (versionCmd) Run(c *cli) error {
	return report(c, map[string]string{"version": version.Full()}, func(p printer) { p.line("miniwatch %s", version.Full()) })
}
