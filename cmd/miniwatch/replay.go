package main

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch/internal/daemon"
)

type replayCmd struct {
	File   string `arg:"" help:"A HAR file that --record wrote."`
	Listen string `default:"127.0.0.1:8618" help:"Where to serve; loopback only, since the file holds a puzzle."`
}

func (replayCmd) Help() string {
	return "Aim your app at the address that it prints, to see a failure and prove a fix with no network.\n\n" +
		examples("replay run.har", "replay run.har --listen 127.0.0.1:9000")
}

func (cmd replayCmd) Run(c *cli) error {
	recording, err := awaitRecording(c.ctx, cmd.File)
	if err != nil {
		return err
	}
	listener, err := daemon.ListenOnLoopback(cmd.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	serving := struct {
		URL        string    `json:"url"`
		RecordedAt time.Time `json:"recordedAt"`
	}{URL: "http://" + listener.Addr().String(), RecordedAt: recording.At}
	err = report(c, serving, func(p printer) {
		p.line("Serving %s at %s", cmd.File, serving.URL)
		p.line("It was recorded at %s, which the app should take for the present. Ctrl-C stops it.",
			serving.RecordedAt.UTC().Format(time.RFC3339))
	})
	if err != nil {
		return err
	}

	server := &http.Server{Handler: recording, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(c.ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
