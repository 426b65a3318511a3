//go:build unix

package canary_test

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// appPathsVariable makes the test binary an app's check, which asks for the paths that it lists.
const appPathsVariable = "CANARY_TEST_APP_PATHS"

func init() {
	paths := os.Getenv(appPathsVariable)
	if paths == "" {
		return
	}
	for path := range strings.FieldsSeq(paths) {
		resp, err := http.Get(os.Getenv("CROSSHARE_URL") + path)
		if err != nil {
			log.Fatal(err)
		}
		_, _ = io.Copy(os.Stdout, resp.Body)
		_ = resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			fmt.Printf("\nCANARY FAILED: %s gave %d\n", path, resp.StatusCode)
			os.Exit(1)
		}
	}
	os.Exit(0)
}

// asking returns a command line that fails unless each path gives 200.
func asking(paths ...string) string {
	return fmt.Sprintf("%s='%s' '%s'", appPathsVariable, strings.Join(paths, " "), Must(os.Executable()))
}

func withCommand(site http.Handler, line string) canary.Crosshare {
	check := forCrosscue(site)
	check.Command = &canary.Command{Line: line}
	return check
}

var commandFails = want{run: canary.Fail, app: canary.Broken}

func TestCommandIsAnsweredFromTheCheck(t *testing.T) {
	t.Parallel()
	site := standIn()
	site.SetMarkup(fixtures.TagReordered) // which only the contract minds
	const extra = "/crosswords/madeUpMiniOf20261214"
	check := withCommand(site, asking("/dailyminis/2026/12", todaysPuz, extra, extra))

	verdict := check.Check(t.Context())
	expect(t, verdict, harmless)
	Equal(t, "detail", verdict.App.Detail, "")
	requests := site.TakeRequests()
	Equal(t, "requests, with a redirect", len(requests), 4+2)
	Contains(t, requests[5].Header.Get("User-Agent"), "miniwatch/")

	expect(t, Must(check.Replay(t.Context(), verdict.Evidence)), harmless)
	Equal(t, "requests in the replay", site.TakeRequests(), nil)
}

func TestCommandGetsTenMoreRequests(t *testing.T) {
	t.Parallel()
	var months []string
	for year := 2021; year <= 2023; year++ {
		for month := 1; month <= 4; month++ {
			months = append(months, fmt.Sprintf("/dailyminis/%d/%d", year, month))
		}
	}
	site := standIn()
	verdict := withCommand(site, asking(months...)).Check(t.Context())
	expect(t, verdict, unknownFails)
	Contains(t, verdict.App.Detail, "more than 10 requests", "/dailyminis/2023/3 gave 502")
	Equal(t, "requests", len(site.TakeRequests()), 4+10)

	// Redirects count too.
	site.Break(fixtures.Fault{Path: "/loop", Status: 302, Header: http.Header{"Location": {"again"}}})
	withCommand(site, asking("/loop1/")+";"+asking("/loop2/")+";"+asking("/loop3/")).Check(t.Context())
	Equal(t, "requests", len(site.TakeRequests()), 4+10)
}

func TestCommandOutcomes(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		line string
		edit edit
		want want
		kind miniwatch.Kind
		says string
	}{
		"it fails": {
			line: "echo first; echo second >&2; exit 3",
			want: commandFails,
			kind: miniwatch.AppBroken,
			says: "its command failed: exit status 3\nfirst\nsecond",
		},
		"it has the clock": {
			line: `echo "$CROSSHARE_NOW"; false`,
			want: commandFails,
			kind: miniwatch.AppBroken,
			says: RecordedAt,
		},
		"it is not found": {
			line: "./no-such-check",
			want: unknownFails,
			kind: miniwatch.Internal,
			says: "no-such-check",
		},
		"it is empty": {line: " ", want: unknownFails, kind: miniwatch.Internal, says: "empty"},
		"the site is down": {
			line: asking("/dailyminis/2026/12"),
			edit: answer(http.StatusServiceUnavailable, ""),
			want: commandFails,
			kind: miniwatch.Unreachable,
			says: "gave 503",
		},
		"we are refused": {
			line: "true",
			edit: refusal,
			want: unknownFails,
			kind: miniwatch.Refused,
			says: "not run",
		},
		"we are refused what it asks for": {
			line: asking("/robots.txt"),
			edit: at("/robots.txt", refusal),
			want: unknownInPart,
			kind: miniwatch.Refused,
			says: "turned away",
		},
		"we lose what it asks for": {
			line: asking(todaysPuz),
			edit: puz(hangUp),
			want: unknownInPart,
			kind: miniwatch.Unreachable,
		},
		"only our routes broke": {
			line: "true",
			edit: all(noCards, noYear),
			want: onlyOurs,
			kind: miniwatch.Markup,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var site http.Handler = standIn()
			if tt.edit != nil {
				site = edited(site, tt.edit)
			}
			verdict := withCommand(site, tt.line).Check(t.Context())
			expect(t, verdict, tt.want)
			Equal(t, "kind", verdict.Kind, tt.kind)
			Contains(t, verdict.App.Detail, tt.says)
		})
	}
}

func TestCommandThatTimesOut(t *testing.T) {
	t.Parallel()
	check := withCommand(standIn(), "sleep 600")
	check.Command.Timeout = 50 * time.Millisecond
	check.Contract = nil
	verdict := check.Check(t.Context())
	expect(t, verdict, unknownFails)
	Equal(t, "kind", verdict.Kind, miniwatch.Internal)
	Equal(t, "headline", verdict.Headline(), "The app could not be judged")
	Contains(t, verdict.App.Detail, "did not end within 50ms")
}

func TestCommandInheritsNoSecret(t *testing.T) {
	for _, name := range []string{
		"GITHUB_TOKEN", "GH_TOKEN", "MINIWATCH_HEARTBEAT_URL", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN", "GITHUB_OUTPUT",
	} {
		t.Setenv(name, "made-up-secret-"+name)
	}
	t.Setenv("COPY", "Bearer made-up-secret-GITHUB_TOKEN")
	t.Setenv("PUB_CACHE", "made-up-folder")
	verdict := withCommand(standIn(), "env | grep made-up-; false").Check(t.Context())
	Equal(t, "detail", verdict.App.Detail, "its command failed: exit status 1\nPUB_CACHE=made-up-folder")
}

func TestCommandOutputIsBoundedAndSafe(t *testing.T) {
	t.Parallel()
	line := `yes filling | head -c 3000000; printf '\n\033[31m::error::the end\033[0m\n'; false`
	detail := withCommand(standIn(), line).Check(t.Context()).App.Detail
	Equal(t, "lines", strings.Count(detail, "\n"), 20)
	Equal(t, "last line", detail[strings.LastIndex(detail, "\n")+1:], ": :error::the end")
}

func TestCommandOutputHoldsNoPuzzle(t *testing.T) {
	t.Parallel()
	const message = "CANARY FAILED: could not open Seaside Game (madeUpMiniOf20261215)"
	lines := map[string]string{
		"the .puz":     asking(todaysPuz) + ` | tr '\0' '\n'`,
		"the page":     asking(todaysPage) + " | fold -w 200 | head -n 12",
		"a drawn grid": `printf '. S P A .\nS H O R E\nP O K E R\n'`,
		"answers":      `echo '1A=SPA 4A=SHORE ["P","O","K","E","R"] arena'`,
		"a clue's end": `echo '...with flops and rivers","num'`,
		"base64":       asking(todaysPuz) + " | base64",
	}
	unreadable := all(page(renameKey("puzzle", "crossword")), byteOrderMark, wrongChecksum)
	for name, line := range lines {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := withCommand(edited(standIn(), unreadable), line+"; echo; echo '"+message+"'; false")
			detail := check.Check(t.Context()).App.Detail
			expectNoPuzzle(t, detail, fixtures.Daily(Time(RecordedAt)))
			Contains(t, detail, "[…]", message)
			for _, part := range []string{"SPA", "arena", "flops"} {
				if strings.Contains(detail, part) {
					t.Errorf("%q is in:\n%s", part, detail)
				}
			}
		})
	}
}

func TestCommandOutputHoldsNoRecordedPuzzle(t *testing.T) {
	t.Parallel()
	const id = "s9pTFUcmG1BS0ixpHehu"
	const message = "CANARY FAILED: parse(" + id + ") failed: fetchMonth(2026, 12) of the daily mini gave a type error"
	line := asking("/api/puz/"+id) + ` | tr '\0' ' ' | fold -w 150; echo; echo '` + message + "'; false"
	detail := withCommand(Replay(t), line).Check(t.Context()).App.Detail
	Contains(t, detail, "Little Kettle", message)

	var truth struct {
		Rows         [][]string
		Across, Down map[string]string
	}
	OK(t, json.Unmarshal(Recorded(t, "crosshare/expected/"+id+".json"), &truth))
	secret := fixtures.Puzzle{
		Across: slices.Collect(maps.Values(truth.Across)),
		Down:   slices.Collect(maps.Values(truth.Down)),
	}
	for _, row := range truth.Rows {
		secret.Grid = append(secret.Grid, strings.Join(row, " "))
	}
	expectNoPuzzle(t, detail, secret)
}
