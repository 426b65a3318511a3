package canary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// everything is the needs of every feature.
const everything = contract.Today | contract.Past

// finding is one thing that hurts the app, or keeps us from judging it.
type finding struct {
	status AppStatus
	// needs picks the features that are hurt.
	needs contract.Needs
	// what is the effect on the app. why, if set, is the cause, and gives the kind.
	what string
	why  error
}

func (f finding) kind() miniwatch.Kind {
	if kind, ok := errors.AsType[miniwatch.Kind](f.why); ok {
		return kind
	}
	if f.status == Unknown {
		return miniwatch.Internal
	}
	return miniwatch.AppBroken
}

func (f finding) String() string {
	if f.why == nil {
		return f.what
	}
	return f.what + ": " + text.Clip(text.Line(f.why.Error()), maxDetail)
}

// appReport gathers what is found of an app. A nil one is that of no app.
type appReport struct {
	name string
	// contract is nil if the app's own command judges it.
	contract *contract.Contract
	// troubled is set if an earlier stage keeps the check from passing.
	troubled bool

	findings []finding
	notes    []string
	// output is the end of what the app's command wrote.
	output string
	// finished is unset if the judging panicked.
	finished bool
}

// newAppReport returns nil if there is no app to judge.
func (c *crosshareCheck) newAppReport() *appReport {
	config := c.config
	switch {
	case config.Command != nil:
		return &appReport{name: cmp.Or(config.Command.Name, config.Contract.Name(), "The app")}
	case config.Contract != nil:
		return &appReport{name: config.Contract.Name(), contract: config.Contract}
	}
	return nil
}

// judgeApp returns the stage that fills in the report.
func (c *crosshareCheck) judgeApp(report *appReport) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		c.noteTheDay(report)
		if c.config.Command != nil {
			c.runCommand(ctx, report)
		} else {
			c.judgeListings(ctx, report)
			c.judgePuzzle(ctx, report)
		}
		report.finished = true
		return report.stage()
	}
}

// noteTheDay says what keeps any app from today's mini, though the site is as it was.
func (c *crosshareCheck) noteTheDay(report *appReport) {
	if len(c.minis) == 0 {
		return
	}
	if newest := c.minis[0].Date; newest != c.today && !c.isStale() {
		report.note("today's mini is not listed yet; the newest is that of %s", newest)
	}
	for _, withheld := range c.minis[:c.chosen] {
		report.note("the mini of %s is part of a pack, so the app cannot open it", withheld.Date)
	}
}

func (r *appReport) note(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}

// add leaves out a finding that hurts no feature of this app.
func (r *appReport) add(f finding) {
	if r.contract == nil || len(r.contract.Features(f.needs)) > 0 {
		r.findings = append(r.findings, f)
	}
}

func (r *appReport) has(status AppStatus) bool {
	return slices.ContainsFunc(r.findings, func(f finding) bool { return f.status == status })
}

func (r *appReport) isBroken(needs contract.Needs) bool { return r.needsOf(Broken)&needs != 0 }

// worst returns the first finding of the gravest status.
func (r *appReport) worst() finding {
	if !r.finished {
		return finding{status: Unknown}
	}
	for _, status := range []AppStatus{Broken, Impaired, Unknown} {
		if i := slices.IndexFunc(r.findings, func(f finding) bool { return f.status == status }); i >= 0 {
			return r.findings[i]
		}
	}
	return finding{status: Unaffected}
}

// works reports whether the app was judged in full, and gets its puzzles.
func (r *appReport) works() bool {
	if r == nil || !r.finished {
		return false
	}
	return !r.has(Broken) && !r.has(Unknown)
}

// stage returns the result of the app's step. An app that is not known to be
// unaffected never leaves the check a pass.
func (r *appReport) stage() (string, error) {
	worst := r.worst()
	err := fail.New(worst.kind(), "%s", worst.what)
	switch {
	case worst.status == Unaffected:
		return r.name + " is unaffected", nil
	case worst.status == Broken || worst.kind() == miniwatch.Internal:
		return "", err
	case worst.status == Unknown && r.troubled:
		return "", Skip(worst.what)
	}
	return "", Degrade(err)
}

func (r *appReport) verdict() *AppVerdict {
	if r == nil {
		return nil
	}
	status := r.worst().status
	verdict := &AppVerdict{Name: r.name, Status: status, Detail: r.detail(), Notes: r.notes}
	if status == Broken || status == Impaired {
		verdict.Features = r.contract.Features(r.needsOf(status))
	}
	return verdict
}

func (r *appReport) needsOf(status AppStatus) contract.Needs {
	var needs contract.Needs
	for _, f := range r.findings {
		if f.status == status {
			needs |= f.needs
		}
	}
	return needs
}

// detail has a line for each cause, the gravest first, and then the command's output.
func (r *appReport) detail() string {
	var lines, causes []string
	for _, status := range []AppStatus{Broken, Impaired, Unknown} {
		for _, f := range r.findings {
			cause := f.what
			if f.why != nil {
				cause = f.why.Error()
			}
			if f.status == status && !slices.Contains(causes, cause) {
				causes = append(causes, cause)
				lines = append(lines, f.String())
			}
		}
	}
	if r.output != "" {
		lines = append(lines, r.output)
	}
	return strings.Join(lines, "\n")
}
