package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// printer writes lines for a person. All that goes through it is made safe for a terminal.
type printer struct{ w io.Writer }

func (p printer) line(format string, args ...any) {
	_, _ = io.WriteString(p.w, text.Line(fmt.Sprintf(format, args...))+"\n")
}

// lines writes text whose line breaks matter.
func (p printer) lines(block string) {
	for line := range strings.Lines(block) {
		p.line("%s", strings.TrimRight(line, "\r\n"))
	}
}

// row writes cells that line up with those of the rows around it.
func (p printer) row(cells ...string) {
	safe := make([]string, len(cells))
	for i, cell := range cells {
		safe[i] = text.Line(cell)
	}
	_, _ = io.WriteString(p.w, strings.Join(safe, "\t")+"\n")
}

// note writes a line to stderr.
func note(format string, args ...any) { printer{os.Stderr}.line(format, args...) }

// report prints a command's result: as JSON if that was asked for, else through draw.
func report[T any](c *cli, result T, draw func(printer)) error {
	return reportPartial(c, result, nil, draw)
}

// reportPartial is report for a result that stands although the command fails with failure.
func reportPartial[T any](c *cli, result T, failure error, draw func(printer)) error {
	if !c.JSON {
		return errors.Join(printText(draw), failure)
	}
	doc, err := json.Marshal(result)
	if err != nil {
		return err
	}
	if failure != nil {
		doc = jsondoc.Overlay(doc, errorJSON(failure))
	}
	return errors.Join(c.printJSON(doc), failure)
}

func printText(draw func(printer)) error {
	out := bufio.NewWriter(os.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	draw(printer{table})
	if err := table.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

func (c *cli) printJSON(doc []byte) error {
	c.printed = true
	_, err := os.Stdout.Write(append(text.JSON(doc), '\n'))
	return err
}

func errorJSON(err error) []byte {
	body := struct {
		Error *miniwatch.Problem `json:"error"`
	}{Error: miniwatch.ProblemOf(err)}
	doc, _ := json.Marshal(body) // strings always encode
	return doc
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

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }
