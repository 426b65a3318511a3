//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

type step struct {
	ID, Uses, Run string
	With, Env     map[string]string
}

func readYAML[T any](t *testing.T, path string) (doc T) {
	OK(t, yaml.Unmarshal(Must(os.ReadFile(filepath.Join(Root(), path))), &doc))
	return doc
}

func expand(t *testing.T, s string, context map[string]string) string {
	return regexp.MustCompile(`\$\{\{ .*? }}`).ReplaceAllStringFunc(s, func(expression string) string {
		value, ok := context[expression[4:len(expression)-3]]
		Equal(t, expression+" is known", ok, true)
		return value
	})
}

// runWorkflow runs the workflow's canary command as a runner would, in a new job.
func runWorkflow(t *testing.T, w *world, dryRun string) (log, summary, outputs string, err error) {
	workflow := readYAML[struct {
		On   struct{ Schedule []struct{ Cron string } }
		Jobs map[string]struct{ Steps []step }
	}](t, ".github/workflows/crosshare-canary.yml")
	Equal(t, "schedule", workflow.On.Schedule[0].Cron, canary.DefaultSchedule)
	use := workflow.Jobs["canary"].Steps[1]
	action := readYAML[struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []step }
	}](t, use.Uses+"/action.yml")

	context := map[string]string{
		"github.token": fixtures.ActionsToken, "github.server_url": "https://github.test", "github.repository": fixtures.GitHubRepo,
		"inputs.dry-run": dryRun, "secrets.CANARY_HEARTBEAT_URL": "",
	}
	inputs := map[string]string{}
	for name, input := range action.Inputs {
		inputs["inputs."+name] = expand(t, input.Default, context)
	}
	for name, value := range use.With {
		inputs["inputs."+name] = expand(t, value, context)
	}

	temp, last := t.TempDir(), action.Runs.Steps[len(action.Runs.Steps)-1]
	OK(t, os.Symlink(binary, filepath.Join(temp, "miniwatch")))
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", last.Run)
	cmd.Env = append(w.command().Env, "GITHUB_ACTIONS=true", "GITHUB_REPOSITORY="+fixtures.GitHubRepo, "GITHUB_SERVER_URL=https://github.test", "GITHUB_RUN_ID=42",
		"RUNNER_TEMP="+temp, "GITHUB_STEP_SUMMARY="+temp+"/summary", "GITHUB_OUTPUT="+temp+"/outputs")
	for name, value := range last.Env {
		cmd.Env = append(cmd.Env, name+"="+expand(t, value, inputs))
	}
	printed, err := cmd.CombinedOutput()
	return string(printed), string(Must(os.ReadFile(temp + "/summary"))), string(Must(os.ReadFile(temp + "/outputs"))), err
}

func TestWorkflow(t *testing.T) {
	t.Parallel()
	w := newWorld(t.Cleanup, t.TempDir(), time.Now)
	w.site.Break(fixtures.Fault{Body: "<title>\n::error::forged\nstatus=pass</title>##[error]forged"})
	_, _, outputs, err := runWorkflow(t, w, "true")
	Fails(t, err, "exit status 1")
	Equal(t, "a dry run", []string{outputs, apptest.Issues(w.hub)}, []string{"status=fail\nissue=\n", ""})

	log, summary, outputs, err := runWorkflow(t, w, "") // a schedule has no inputs
	Fails(t, err, "exit status 1")
	Equal(t, "outputs", outputs, "status=fail\nissue=1\n")
	Contains(t, log, "forged")
	Equal(t, "a workflow command", regexp.MustCompile(`(?m)^\s*::|##\[`).FindString(log), "")
	Contains(t, summary, "| listing | fail | markup |", "Issue #1: opened")
	Contains(t, w.hub.Issues()[0].Body, "https://github.test/made-up/app/actions/runs/42")
	Equal(t, "author", w.hub.Issues()[0].Author, fixtures.ActionsBot)
	Contains(t, w.site.TakeRequests()[0].Header.Get("User-Agent"), "(https://github.test/made-up/app)")

	w.site.Mend()
	_, _, outputs, err = runWorkflow(t, w, "false")
	OK(t, err)
	Equal(t, "recovery", []string{outputs, apptest.Issues(w.hub)}, []string{"status=pass\nissue=1\n", "closed+1"})
}
