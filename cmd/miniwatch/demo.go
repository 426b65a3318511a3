package main

import (
	"log/slog"
	"os"

	"github.com/miniwatch/miniwatch/internal/daemon"
	"github.com/miniwatch/miniwatch/internal/demo"
)

type demoCmd struct {
	Listen string `default:"${listen}" help:"Where to serve; loopback only."`
}

func (demoCmd) Help() string {
	return "It uses a throwaway data directory, and none of your settings or tokens.\n\n" + examples("demo")
}

func (cmd demoCmd) Run(c *cli) error {
	listener, err := daemon.ListenOnLoopback(cmd.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	return demo.Run(c.ctx, listener, printer{os.Stdout}.line, c.logger(slog.LevelError))
}
