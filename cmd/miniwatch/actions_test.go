//go:build unix

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

type actionStep struct {
	ID, Uses, Run string
	With, Env     map[string]string
}

type workflowFile struct {
	On   struct{ Schedule []struct{ Cron string } }
	Jobs map[string]struct{ Steps []actionStep }
}

type actionFile struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []actionStep }
}

func readYAML[T any](t *testing.T, path string) (doc T) {
	OK(t, yaml.Unmarshal(Must(os.ReadFile(filepath.Join(Root(), path))), &doc))
	return doc
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) }}`)

func expand(t *testing.T, s string, context map[string]string) string {
	return expression.ReplaceAllStringFunc(s, func(match string) string {
		value, ok := context[expression.FindStringSubmatch(match)[1]]
		Equal(t, match+" is known", ok, true)
		return value
	})
}

// job is what a run of the action left behind.
type job struct {
	log, summary string
	outputs      map[string]string
	exitCode     int
}

// runAction runs the action's canary step as a runner would, in a new job.
func runAction(t *testing.T, w *world, with map[string]string) job {
	action := readYAML[actionFile](t, ".github/actions/canary/action.yml")
	github := map[string]string{
		"github.token":      fixtures.ActionsToken,
		"github.server_url": "https://github.test",
		"github.repository": fixtures.GitHubRepo,
	}
	inputs := map[string]string{}
	for name, input := range action.Inputs {
		inputs["inputs."+name] = expand(t, input.Default, github)
	}
	for name, value := range with {
		Contains(t, strings.Join(slices.Collect(maps.Keys(action.Inputs)), " "), name)
		inputs["inputs."+name] = value
	}

	temp := t.TempDir()
	OK(t, os.Symlink(binary, filepath.Join(temp, "miniwatch")))
	steps := action.Runs.Steps
	check := steps[slices.IndexFunc(steps, func(step actionStep) bool { return step.ID == "canary" })]
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", check.Run)
	cmd.Env = append(w.command().Env,
		"GITHUB_ACTIONS=true", "GITHUB_REPOSITORY="+fixtures.GitHubRepo,
		"GITHUB_SERVER_URL=https://github.test", "GITHUB_RUN_ID=42",
		"RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_OUTPUT="+temp+"/outputs")
	for name, value := range check.Env {
		cmd.Env = append(cmd.Env, name+"="+expand(t, value, inputs))
	}
	printed, _ := cmd.CombinedOutput()

	done := job{log: string(printed), outputs: map[string]string{}, exitCode: cmd.ProcessState.ExitCode()}
	done.summary = string(Must(os.ReadFile(temp + "/summary")))
	for line := range strings.Lines(string(Must(os.ReadFile(temp + "/outputs")))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		Equal(t, "the action's output "+name, action.Outputs[name].Value, "${{ steps.canary.outputs."+name+" }}")
		done.outputs[name] = value
	}
	return done
}

// result is the exit code and the outputs status, app and issue.
func (j job) result() string {
	return fmt.Sprint(j.exitCode, " ", j.outputs["status"], " ", j.outputs["app"], " #", j.outputs["issue"])
}

func TestOurWorkflowRunsTheActionOnTheDefaultSchedule(t *testing.T) {
	t.Parallel()
	workflow := readYAML[workflowFile](t, ".github/workflows/crosshare-canary.yml")
	Equal(t, "schedule", workflow.On.Schedule[0].Cron, canary.DefaultSchedule)
	Equal(t, "action", workflow.Jobs["canary"].Steps[1].Uses, "./.github/actions/canary")
}

func TestActionKeepsOneIssueAndObeysNoOutsideText(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	w.site.Break(fixtures.Fault{Body: "<title>\n::error::forged\nstatus=pass ##[error]forged</title>"})
	Equal(t, "a dry run", runAction(t, w, map[string]string{"dry-run": "true"}).result(), "1 fail broken #")
	Equal(t, "issues after a dry run", apptest.Issues(w.hub), "")

	// A scheduled workflow passes its missing inputs as empty.
	failed := runAction(t, w, map[string]string{"dry-run": "", "label": "bug\narea: infrastructure, canary\n"})
	Equal(t, "a failure", failed.result(), "1 fail broken #1")
	Equal(t, "a workflow command", regexp.MustCompile(`(?m)^\s*::|##\[`).FindString(failed.log), "")
	Contains(t, failed.summary, "### Crosscue is broken", "| listing | fail | markup |", "Issue #1: opened")
	issue := w.hub.Issues()[0]
	Contains(t, issue.Body, "https://github.test/made-up/app/actions/runs/42", "canary --replay run.har")
	Equal(t, "author", issue.Author, fixtures.ActionsBot)
	Equal(t, "labels", issue.Labels, []string{"bug", "area: infrastructure", "canary"})
	Contains(t, w.site.TakeRequests()[0].Header.Get("User-Agent"), "(https://github.test/made-up/app)")

	w.site.Mend()
	Equal(t, "a recovery", runAction(t, w, nil).result(), "0 pass unaffected #1")
	Equal(t, "issues", apptest.Issues(w.hub), "closed+1")
}

func TestActionGivesTheRegistryOfThisMonthAndTheLast(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	sql := string(Must(os.ReadFile(runAction(t, w, nil).outputs["registry"])))
	today := time.Now().UTC()
	Contains(t, sql, fixtures.Daily(today).ID, fixtures.Daily(today.AddDate(0, 0, -today.Day())).ID)
}

func TestActionWatchesChallengeBoards(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	w.boards.SetRetention(time.Now().Add(-72*time.Hour), time.Now())
	stale := runAction(t, w, map[string]string{"watch": "boards", "boards-url": w.boardsURL})
	Equal(t, "result", stale.result(), "1 fail  #1")
	Equal(t, "title", w.hub.Issues()[0].Title, "Challenge Boards canary failing")
	Equal(t, "requests to Crosshare", len(w.site.TakeRequests()), 0)
}
