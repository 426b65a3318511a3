package main

import (
	"errors"
	"fmt"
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

// The scripts run on Tuesday 2026-12-15. Its first days hold the awkward puzzles.
func TestScripts(t *testing.T) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range map[string]func(*testscript.TestScript, *world, []string){
		// exits CODE ARGS... runs miniwatch.
		"exits": func(ts *testscript.TestScript, _ *world, args []string) {
			code := 0
			if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("miniwatch", args[1:]...)); ok {
				code = exit.ExitCode()
			}
			expect(ts, code, args[0])
		},
		// break SERVICE STATUS [PATH]
		"break": func(_ *testscript.TestScript, w *world, args []string) {
			w.switches(args[0]).Break(fixtures.Fault{Status: Must(strconv.Atoi(args[1])), Path: strings.Join(args[2:], "")})
		},
		// refuse makes Crosshare give its own 403.
		"refuse": func(_ *testscript.TestScript, w *world, _ []string) { w.site.Break(fixtures.Refusal()) },
		// publish DATE OTHER gives DATE the mini of the day OTHER, which is left with none.
		"publish": func(_ *testscript.TestScript, w *world, args []string) {
			other := Time(args[1] + "T00:00:00Z")
			w.site.Publish(Time(args[0]+"T00:00:00Z"), fixtures.Daily(other))
			w.site.Skip(other)
		},
		// latency DURATION slows each answer of Crosshare.
		"latency": func(_ *testscript.TestScript, w *world, args []string) {
			w.site.SetLatency(Must(time.ParseDuration(args[0])))
		},
		"mend": func(_ *testscript.TestScript, w *world, args []string) {
			w.switches(args[0]).Mend()
			w.site.SetMarkup(0)
		},
		"markup": func(_ *testscript.TestScript, w *world, args []string) {
			w.site.SetMarkup(map[string]fixtures.Markup{"page": fixtures.PageChanged, "tag": fixtures.TagReordered, "redesigned": fixtures.Redesigned}[args[0]])
		},
		"requests": func(ts *testscript.TestScript, w *world, args []string) {
			expect(ts, len(w.switches(args[0]).TakeRequests()), args[1])
		},
		"issues": func(ts *testscript.TestScript, w *world, args []string) {
			expect(ts, apptest.Issues(w.hub), strings.Join(args, " "))
		},
	} {
		commands[name] = func(ts *testscript.TestScript, _ bool, args []string) { command(ts, ts.Value("world").(*world), args) }
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: commands, Setup: func(env *testscript.Env) error {
		w := newWorld(env.Defer, env.WorkDir, NewClock(RecordedAt).Now)
		for n, name := range []string{"barred", "hostile", "pack"} {
			w.site.Publish(Time("2026-12-01T00:00:00Z").AddDate(0, 0, n), fixtures.Awkward()[name])
		}
		env.Values["world"] = w
		env.Vars = append(append(env.Vars, w.env...), "MINIWATCH_NOW="+RecordedAt, "INVITE="+w.boards.Invite())
		return nil
	}})
}

func (w *world) switches(service string) *fixtures.Switches {
	return map[string]*fixtures.Switches{"site": &w.site.Switches, "github": &w.hub.Switches, "boards": &w.boards.Switches}[service]
}

func expect[T int | string](ts *testscript.TestScript, got T, want string) {
	if fmt.Sprint(got) != want {
		ts.Fatalf("got %v, want %s", got, want)
	}
}
