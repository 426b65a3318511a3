package canary

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// maxDetail is the most characters that a stage's detail has.
const maxDetail = 2500

// Step is one named part of a check.
type Step struct {
	Name string
	// Run says what it found if all is well. An error fails the stage with the
	// error's [miniwatch.Kind], unless it comes from [Degrade] or [Skip].
	Run func(context.Context) (detail string, err error)
}

// RunSteps makes a check of any service. It runs every step, in order, whatever
// came of those before. A panic fails its stage as [miniwatch.Internal].
func RunSteps(ctx context.Context, steps ...Step) Verdict {
	if len(steps) == 0 {
		return wrongCall("a check needs at least one step")
	}
	stages := make([]Stage, len(steps))
	for i, step := range steps {
		start := time.Now()
		stages[i] = step.run(ctx)
		stages[i].Name = step.Name
		stages[i].Detail = text.Clip(stages[i].Detail, maxDetail)
		stages[i].DurationMs = time.Since(start).Milliseconds()
	}
	return verdictOf(stages)
}

// Degrade marks a step's error as one that the service's users can get round.
// It returns nil for nil.
func Degrade(err error) error {
	if err == nil {
		return nil
	}
	return &endsAs{status: Degraded, err: err}
}

// Skip is the error for a step that cannot run, as when an earlier one failed.
func Skip(reason string) error { return &endsAs{status: Skipped, err: errors.New(reason)} }

// endsAs is an error that ends its stage with a status other than Fail.
type endsAs struct {
	status Status
	err    error
}

func (e *endsAs) Error() string { return e.err.Error() }
func (e *endsAs) Unwrap() error { return e.err }

// requestError is an error that one request is to blame for.
type requestError struct {
	url    string
	status int // 0 if there was no answer
	err    error
}

func (e *requestError) Error() string { return e.err.Error() }
func (e *requestError) Unwrap() error { return e.err }

func (s Step) run(ctx context.Context) (stage Stage) {
	if s.Run == nil {
		return Stage{Status: Fail, Kind: miniwatch.Usage, Detail: "the step has no Run function"}
	}
	defer func() {
		if cause := recover(); cause != nil {
			stage = Stage{Status: Fail, Kind: miniwatch.Internal, Detail: fmt.Sprint("the step panicked: ", cause)}
		}
	}()
	detail, err := s.Run(ctx)
	if err != nil {
		return stageOf(err)
	}
	return Stage{Status: Pass, Detail: detail}
}

func stageOf(err error) Stage {
	stage := Stage{Status: Fail, Detail: err.Error()}
	if ending, ok := errors.AsType[*endsAs](err); ok {
		stage.Status = ending.status
	}
	if stage.Status != Skipped {
		stage.Kind = miniwatch.KindOf(err)
	}
	if request, ok := errors.AsType[*requestError](err); ok {
		stage.URL = request.url
		stage.HTTPStatus = request.status
	}
	return stage
}

// wrongCall is the verdict of a check that was not set up to run.
func wrongCall(detail string) Verdict {
	return verdictOf([]Stage{{Name: "setup", Status: Fail, Kind: miniwatch.Usage, Detail: detail}})
}
