package main

import "github.com/miniwatch/miniwatch/internal/base/version"

type versionCmd struct{}

func (versionCmd) Help() string { return examples("version") }

func (versionCmd) Run(c *cli) error {
	running := struct {
		Version string `json:"version"`
	}{Version: version.Full()}
	return report(c, running, func(p printer) { p.line("miniwatch %s", running.Version) })
}
