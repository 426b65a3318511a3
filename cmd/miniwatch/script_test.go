package main

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// script is a running testdata/*.txtar, with the stand-ins that it talks to.
type script struct {
	*testscript.TestScript
	*world
}

var scriptCommands = map[string]func(script, []string){
	"exits":    script.exits,
	"break":    script.breakService,
	"mend":     script.mend,
	"refuse":   script.refuse,
	"markup":   script.markup,
	"publish":  script.publish,
	"latency":  script.latency,
	"requests": script.requests,
	"issues":   script.issues,
}

// The scripts run on Tuesday 2026-12-15. Its month's first days hold the awkward puzzles.
func TestScripts(t *testing.T) {
	t.Parallel()
	params := testscript.Params{
		Dir:   "testdata",
		Setup: setUpScript,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){},
	}
	for name, command := range scriptCommands {
		params.Cmds[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			command(script{TestScript: ts, world: ts.Value("world").(*world)}, args)
		}
	}
	testscript.Run(t, params)
}

func setUpScript(env *testscript.Env) error {
	w := newWorld(env.Defer, env.WorkDir, NewClock(RecordedAt).Now)
	for n, name := range []string{"barred", "hostile", "pack"} {
		w.site.Publish(Time("2026-12-01T00:00:00Z").AddDate(0, 0, n), fixtures.Awkward()[name])
	}
	env.Values["world"] = w
	env.Vars = append(env.Vars, w.env...)
	env.Vars = append(env.Vars, "MINIWATCH_NOW="+RecordedAt, "INVITE="+w.boards.Invite())
	return nil
}

// exits CODE ARGS... runs miniwatch.
func (s script) exits(args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](s.Exec("miniwatch", args[1:]...)); ok {
		code = exit.ExitCode()
	}
	s.expect(strconv.Itoa(code), args[0])
}

// break SERVICE STATUS [PATH] makes a service answer with that status.
func (s script) breakService(args []string) {
	s.switches(args[0]).Break(fixtures.Fault{Status: Must(strconv.Atoi(args[1])), Path: strings.Join(args[2:], "")})
}

// mend SERVICE removes its faults, and puts Crosshare's markup back.
func (s script) mend(args []string) {
	s.switches(args[0]).Mend()
	s.site.SetMarkup(0)
}

// refuse makes Crosshare give its own 403.
func (s script) refuse([]string) { s.site.Break(fixtures.Refusal()) }

// markup NAME changes Crosshare's pages.
func (s script) markup(args []string) {
	changes := map[string]fixtures.Markup{
		"page":       fixtures.PageChanged,
		"tag":        fixtures.TagReordered,
		"redesigned": fixtures.Redesigned,
	}
	s.site.SetMarkup(changes[args[0]])
}

// publish DATE OTHER gives DATE the mini of the day OTHER, which is left with none.
func (s script) publish(args []string) {
	other := Time(args[1] + "T00:00:00Z")
	s.site.Publish(Time(args[0]+"T00:00:00Z"), fixtures.Daily(other))
	s.site.Skip(other)
}

// latency DURATION slows each answer of Crosshare.
func (s script) latency(args []string) { s.site.SetLatency(Must(time.ParseDuration(args[0]))) }

// requests SERVICE N counts the requests since it was last called.
func (s script) requests(args []string) {
	s.expect(strconv.Itoa(len(s.switches(args[0]).TakeRequests())), args[1])
}

// issues STATE+COMMENTS... describes each issue.
func (s script) issues(args []string) { s.expect(apptest.Issues(s.hub), strings.Join(args, " ")) }

func (s script) switches(service string) *fixtures.Switches {
	services := map[string]*fixtures.Switches{
		"site":   &s.site.Switches,
		"github": &s.hub.Switches,
		"boards": &s.boards.Switches,
	}
	return services[service]
}

func (s script) expect(got, want string) {
	if got != want {
		s.Fatalf("got %s, want %s", got, want)
	}
}
