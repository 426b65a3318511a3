package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// Exit codes.
const (
	exitDone = iota
	exitFailed
	exitUsage
	exitUndelivered
)

// printer writes lines for a person. All that goes through it is made safe for a terminal.
type printer struct{ w io.Writer }

func (p printer) line(format string, args ...any) {
	_, _ = io.WriteString(p.w, text.Line(fmt.Sprintf(format, args...))+"\n")
}

// row writes cells that line up with those of the rows around it.
func (p printer) row(cells ...string) {
	for i, cell := range cells {
		end := "\t"
		if i == len(cells)-1 {
			end = "\n"
		}
		_, _ = io.WriteString(p.w, text.Line(cell)+end)
	}
}

// note writes to stderr.
func note(format string, args ...any) { printer{os.Stderr}.line(format, args...) }

// report prints a command's result: as JSON if that was asked for, else through draw.
func report[T any](c *cli, result T, draw func(printer)) error {
	return reportPartial(c, result, nil, draw)
}

// reportPartial is report for a result that stands although the command fails with failure.
func reportPartial[T any](c *cli, result T, failure error, draw func(printer)) error {
	out := bufio.NewWriter(os.Stdout)
	if !c.JSON {
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		draw(printer{table})
		return errors.Join(table.Flush(), out.Flush(), failure)
	}
	doc, err := json.Marshal(result)
	if err != nil {
		return err
	}
	if failure != nil {
		doc = jsondoc.Overlay(doc, errorJSON(failure))
	}
	c.printed = true
	_, _ = out.Write(append(text.JSON(doc), '\n'))
	return errors.Join(out.Flush(), failure)
}

func errorJSON(err error) []byte {
	doc, _ := json.Marshal(struct {
		Error *miniwatch.Problem `json:"error"`
	}{miniwatch.ProblemOf(err)})
	return doc
}

// errReported fails a command whose output has said why.
var errReported = errors.New("reported")

// fail prints err, if there is one, and returns the exit code.
func (c *cli) fail(err error) int {
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errReported):
		return exitFailed
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	if c.JSON && !c.printed {
		fmt.Printf("%s\n", text.JSON(errorJSON(err)))
	}
	note("miniwatch: %v", err)
	switch miniwatch.ProblemOf(err).Kind {
	case miniwatch.Usage:
		return exitUsage
	case miniwatch.Undelivered:
		return exitUndelivered
	}
	return exitFailed
}

// noteStale says in one line that an answer is old, and why.
func (c *cli) noteStale(freshness miniwatch.Freshness) {
	if !freshness.Stale {
		return
	}
	cause := "offline"
	if freshness.Error != nil {
		cause = string(freshness.Error.Kind)
	}
	note("stale: using what was fetched %s (%s)", text.Relative(freshness.FetchedAt, c.app.Now()), cause)
}

func (g *globals) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			attr.Value = slog.StringValue(text.Line(attr.Value.String()))
		}
		return attr
	}}
	if g.JSON {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
