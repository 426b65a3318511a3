package canary_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/canary/evidence"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func ExampleRunSteps() {
	verdict := canary.RunSteps(context.Background(),
		canary.Step{Name: "feed", Run: func(context.Context) (string, error) {
			return "it has 12 items", nil
		}},
		canary.Step{Name: "mirror", Run: func(context.Context) (string, error) {
			return "", canary.Degrade(fmt.Errorf("%w: it is a day behind", miniwatch.Stale))
		}},
	)
	fmt.Println(verdict.Status)
	fmt.Println(verdict.Diagnosis())
	// Output:
	// degraded
	// mirror degraded (stale)
}

func returning(name string, err error) canary.Step {
	return canary.Step{Name: name, Run: func(context.Context) (string, error) { return "fine", err }}
}

func TestRunSteps(t *testing.T) {
	t.Parallel()
	verdict := canary.RunSteps(t.Context(),
		returning("a", canary.Degrade(nil)),
		returning("b", canary.Degrade(miniwatch.Markup)),
		returning("c", canary.Skip("needs b")),
		returning("d", errors.New("plain")),
		canary.Step{Name: "e", Run: func(context.Context) (string, error) { panic("oops") }},
	)
	Equal(t, "verdict", untimed(verdict), canary.Verdict{
		Status: canary.Fail,
		Kind:   miniwatch.Failed,
		Stages: []canary.Stage{
			{Name: "a", Status: canary.Pass, Detail: "fine"},
			{Name: "b", Status: canary.Degraded, Kind: miniwatch.Markup, Detail: "markup"},
			{Name: "c", Status: canary.Skipped, Detail: "needs b"},
			{Name: "d", Status: canary.Fail, Kind: miniwatch.Failed, Detail: "plain"},
			{Name: "e", Status: canary.Fail, Kind: miniwatch.Internal, Detail: "the step panicked: oops"},
		},
	})
}

func TestAVerdictOfTheFirstReleaseKeepsItsJSON(t *testing.T) {
	t.Parallel()
	const stored = `{"status":"degraded","kind":"markup","stages":[{"name":"listing","status":"degraded",` +
		`"kind":"markup","detail":"d","url":"u","httpStatus":200,"durationMs":3}]}`
	verdict := Decode[canary.Verdict]([]byte(stored))
	verdict.Evidence = &evidence.Recording{Watch: "unseen"}
	Equal(t, "JSON", string(Must(json.Marshal(verdict))), stored)
	Equal(t, "diagnosis", verdict.Diagnosis(), "listing degraded (markup)")
}

func TestOutsideTextCannotSteerALog(t *testing.T) {
	t.Parallel()
	const hostile = "x\n::error::forged\x1b[2J ##[error]"
	printed := canary.Verdict{
		App:     &canary.AppVerdict{Name: hostile, Detail: hostile, Notes: []string{hostile}},
		Stages:  []canary.Stage{{Name: hostile, Detail: hostile}},
		Changes: []evidence.Change{{Where: hostile}},
		Notes:   []string{hostile},
	}.String()
	for line := range strings.Lines(printed) {
		isCommand := strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[")
		if isCommand || strings.Contains(line, "\x1b") {
			t.Errorf("unsafe line %q", line)
		}
	}
}
