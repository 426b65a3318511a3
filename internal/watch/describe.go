package watch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/canary"
)

// The functions here word the parts of a verdict for the issue, the terminal,
// the job summary and the pages alike. What they return holds outside text.

// Headline says in a sentence who is hurt by what a check found. It holds no outside text.
func (w *Watch) Headline(verdict canary.Verdict) string { return w.service.Headline(verdict) }

// Cause says why a check did not pass: what hurts the app if something does,
// and otherwise what the stages that broke found.
func Cause(verdict canary.Verdict) string {
	if AppIsHurt(verdict) {
		return verdict.App.Detail
	}
	var lines []string
	for _, stage := range verdict.Stages {
		if stage.Kind != "" {
			lines = append(lines, stage.Name+": "+stage.Detail)
		}
	}
	return strings.Join(lines, "\n")
}

// AppIsHurt reports whether the watched app is broken or impaired.
func AppIsHurt(verdict canary.Verdict) bool {
	return verdict.App != nil && (verdict.App.Status == canary.Broken || verdict.App.Status == canary.Impaired)
}

// StageLines lists the stages and nothing else.
func StageLines(verdict canary.Verdict) string {
	return canary.Verdict{Stages: verdict.Stages}.String()
}

// ChangeLines lists what differs in shape from the last pass.
func ChangeLines(verdict canary.Verdict) string {
	var lines []string
	for _, change := range verdict.Changes {
		lines = append(lines, change.String())
	}
	return strings.Join(lines, "\n")
}

// Notes returns the notes on the app and those on the run.
func Notes(verdict canary.Verdict) []string {
	if verdict.App == nil {
		return verdict.Notes
	}
	return slices.Concat(verdict.App.Notes, verdict.Notes)
}

// SuspectLine describes a commit in one line.
func SuspectLine(commit canary.Suspect) string {
	return fmt.Sprintf("%.8s %s %s", commit.SHA, commit.Date.UTC().Format(time.DateOnly), commit.Subject)
}
