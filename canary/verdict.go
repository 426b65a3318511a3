// Package canary checks that Crosshare can still be read, by running the code
// that users run.
//
// [Check] makes one check, in four stages: listing, freshness, puzzle and
// export. Its [Verdict] is pass, degraded (a route broke, but the puzzle is
// still to be had) or fail. A [Monitor] runs checks on a [Schedule], keeps them
// in a [History], catches up after downtime and rechecks after a failure.
package canary

import (
	"fmt"
	"strings"

	"github.com/miniwatch/miniwatch"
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

// Stage is one step of a check.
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
	Stages []Stage        `json:"stages"`
}

func verdictOf(stages []Stage) Verdict {
	v := Verdict{Status: Pass, Stages: stages}
	for _, stage := range stages {
		if stage.Status == Fail && v.Status != Fail || stage.Status == Degraded && v.Status == Pass {
			v.Status, v.Kind = stage.Status, stage.Kind
		}
	}
	return v
}

// Diagnosis names what broke, in words that hold no outside text and are the
// same while the problem is: "listing degraded (markup)". It is "" on a pass.
func (v Verdict) Diagnosis() string {
	var broken []string
	for _, stage := range v.Stages {
		if stage.Kind != "" {
			broken = append(broken, fmt.Sprintf("%s %s (%s)", stage.Name, stage.Status, stage.Kind))
		}
	}
	return strings.Join(broken, ", ")
}

// String lists the stages, in text that is safe to print.
func (v Verdict) String() string {
	var b strings.Builder
	for _, stage := range v.Stages {
		fmt.Fprintf(&b, "%-9s  %-8s  ", stage.Name, stage.Status)
		if stage.Kind != "" {
			fmt.Fprintf(&b, "%s: ", text.Line(string(stage.Kind)))
		}
		b.WriteString(text.Line(stage.Detail) + "\n")
	}
	return b.String()
}
