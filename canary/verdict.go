package canary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// Status is how a stage or a check ended.
type Status string

// The statuses. Only a stage can be skipped.
const (
	Pass     Status = "pass"
	Degraded Status = "degraded"
	Fail     Status = "fail"
	Skipped  Status = "skipped"
)

// Stage is how one step of a check ended.
type Stage struct {
	Name   string         `json:"name"`
	Status Status         `json:"status"`
	Kind   miniwatch.Kind `json:"kind,omitempty"`
	// Detail holds outside text. On a failure it says what was expected and what was found.
	Detail     string `json:"detail"`
	URL        string `json:"url,omitempty"`
	HTTPStatus int    `json:"httpStatus,omitempty"`
	DurationMs int64  `json:"durationMs"`
}

// Verdict is the result of a check. Its Status and Kind are those of its first worst stage.
type Verdict struct {
	Status Status         `json:"status"`
	Kind   miniwatch.Kind `json:"kind,omitempty"`
	// App is nil unless an app was judged.
	App    *AppVerdict `json:"app,omitempty"`
	Stages []Stage     `json:"stages"`
	// Changes is what differs in shape from the last pass, the most important first.
	Changes []evidence.Change `json:"changes,omitempty"`
	// Notes are worth knowing, and do not count against the check.
	Notes []string `json:"notes,omitempty"`
	// Evidence is the responses. They can hold a puzzle, so they stay out of the JSON.
	Evidence *evidence.Recording `json:"-"`
}

// AppStatus is what a service's answers do to the app that depends on them.
type AppStatus string

// The statuses of an app.
const (
	Unaffected AppStatus = "unaffected"
	// Impaired is an app that works, but shows wrong details.
	Impaired AppStatus = "impaired"
	Broken   AppStatus = "broken"
	// Unknown is an app that could not be judged.
	Unknown AppStatus = "unknown"
)

// AppVerdict is what a check says of an app.
type AppVerdict struct {
	Name   string    `json:"name"`
	Status AppStatus `json:"status"`
	// Features are those that are hurt.
	Features []string `json:"features,omitempty"`
	// Detail holds outside text, in one or more lines.
	Detail string `json:"detail,omitempty"`
	// Notes are limits that this day's puzzle meets, which do not count against the app.
	Notes []string `json:"notes,omitempty"`
}

// appStage is the name of the stage that judges the app.
const appStage = "app"

func verdictOf(stages []Stage) Verdict {
	for _, status := range []Status{Fail, Degraded} {
		first := slices.IndexFunc(stages, func(stage Stage) bool { return stage.Status == status })
		if first >= 0 {
			return Verdict{Status: status, Kind: stages[first].Kind, Stages: stages}
		}
	}
	return Verdict{Status: Pass, Stages: stages}
}

// Diagnosis names what broke, in words that hold no outside text and are the
// same while the problem is: "listing degraded (markup), app broken (Past
// puzzles)". It is "" on a pass.
func (v Verdict) Diagnosis() string {
	var parts []string
	for _, stage := range v.Stages {
		speaksForApp := v.App != nil && stage.Name == appStage
		if stage.Kind != "" && !speaksForApp {
			parts = append(parts, fmt.Sprintf("%s %s (%s)", stage.Name, stage.Status, stage.Kind))
		}
	}
	if v.App != nil && v.App.Status != Unaffected {
		parts = append(parts, v.App.diagnosis())
	}
	return strings.Join(parts, ", ")
}

func (a *AppVerdict) diagnosis() string {
	if len(a.Features) == 0 {
		return "app " + string(a.Status)
	}
	return fmt.Sprintf("app %s (%s)", a.Status, strings.Join(a.Features, ", "))
}

// Headline says who is hurt, as in "Crosscue is broken: daily download, Past
// puzzles". It holds no outside text, and is "" if no app was judged.
func (v Verdict) Headline() string {
	app := v.App
	switch {
	case app == nil:
		return ""
	case app.Status == Unknown:
		return text.Line(app.Name + " could not be judged")
	case len(app.Features) == 0:
		return text.Line(fmt.Sprintf("%s is %s", app.Name, app.Status))
	}
	return text.Line(fmt.Sprintf("%s is %s: %s", app.Name, app.Status, strings.Join(app.Features, ", ")))
}

// String gives the app's verdict, the stages, the changes and the notes, in
// text that is safe to print.
func (v Verdict) String() string {
	var lines []string
	notes := v.Notes
	if v.App != nil {
		lines = append(lines, v.Headline())
		for line := range strings.Lines(v.App.Detail) {
			lines = append(lines, "  "+strings.TrimRight(line, "\r\n"))
		}
		notes = slices.Concat(v.App.Notes, v.Notes)
	}
	for _, stage := range v.Stages {
		lines = append(lines, stage.line())
	}
	for _, change := range v.Changes {
		lines = append(lines, "changed: "+change.String())
	}
	for _, note := range notes {
		lines = append(lines, "note: "+note)
	}

	var safe strings.Builder
	for _, line := range lines {
		safe.WriteString(text.Line(line) + "\n")
	}
	return safe.String()
}

func (s Stage) line() string {
	detail := s.Detail
	if s.Kind != "" {
		detail = string(s.Kind) + ": " + detail
	}
	return fmt.Sprintf("%-9s  %-8s  %s", s.Name, s.Status, detail)
}
