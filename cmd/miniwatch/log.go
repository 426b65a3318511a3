package main

import (
	"log/slog"
	"os"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// logger logs to stderr, as JSON under --json.
func (g *globals) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: disarm}
	if g.JSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// disarm keeps outside text in a log line from steering a terminal or a CI job.
func disarm(_ []string, attr slog.Attr) slog.Attr {
	kind := attr.Value.Kind()
	if kind == slog.KindString || kind == slog.KindAny {
		attr.Value = slog.StringValue(text.Line(attr.Value.String()))
	}
	return attr
}
