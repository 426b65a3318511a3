package canary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/shell"
	"github.com/miniwatch/miniwatch/scraper"
)

// DefaultCommandTimeout leaves time to compile an app's check before it runs.
const DefaultCommandTimeout = 10 * time.Minute

// Command is an app's own check of Crosshare, which exits with 0 if the app works.
//
// It is given CROSSHARE_URL, a server on loopback that answers from the check's
// responses and fetches up to 10 more, and CROSSHARE_NOW, the check's clock. Its
// environment holds none of miniwatch's settings or tokens.
type Command struct {
	// Line is run by the system's shell.
	Line string
	// Name is the app's. It defaults to the name in the contract, if there is one.
	Name string
	// Timeout defaults to [DefaultCommandTimeout].
	Timeout time.Duration
}

func (c *crosshareCheck) runCommand(ctx context.Context, report *appReport) {
	cannotJudge := func(what string, why error) {
		report.add(finding{status: Unknown, what: what, why: why})
	}
	if c.visit.halt != nil && !isOutage(c.visit.halt) {
		cannotJudge("its command was not run", c.visit.halt)
		return
	}
	relay, err := startRelay(ctx, c.visit)
	if err != nil {
		cannotJudge("its command could not start", fail.Mark(miniwatch.Internal, err))
		return
	}
	var output tail
	environment := append(withoutSecrets(os.Environ()),
		"CROSSHARE_URL="+relay.url,
		"CROSSHARE_NOW="+c.now.Format(time.RFC3339),
	)
	err = c.config.Command.run(ctx, environment, &output)
	trouble := relay.stop()
	if err == nil {
		if !relay.wasAsked {
			report.note("the command asked CROSSHARE_URL for nothing, so check that it uses that address")
		}
		return
	}

	report.output = output.lastLines(c.visit.recorder.Recording())
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case !hasExited:
		cannotJudge("its command gave no verdict", fail.Mark(miniwatch.Internal, err))
	case trouble != nil:
		cannotJudge("its command failed, but did not get all that it asked for", trouble)
	default:
		report.add(finding{status: Broken, what: "its command failed", why: exit})
		c.noteTraits(report)
	}
}

// isOutage reports whether err is a 5xx, which the app would get too.
func isOutage(err error) bool {
	failure, ok := errors.AsType[*scraper.Error](err)
	return ok && failure.Status >= http.StatusInternalServerError
}

// noteTraits says what in today's puzzle may be why a command failed.
func (c *crosshareCheck) noteTraits(report *appReport) {
	if c.page != nil && (len(c.page.Hidden) > 0 || !c.page.Bars.IsZero()) {
		report.note("the mini of %s has hidden cells or bars, which some apps cannot open", c.minis[c.chosen].Date)
	}
}

// run returns an [*exec.ExitError] only if the command ran to its end.
func (c *Command) run(ctx context.Context, environment []string, output io.Writer) error {
	if strings.TrimSpace(c.Line) == "" {
		return errors.New("the command is empty")
	}
	timeout := cmp.Or(c.Timeout, DefaultCommandTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := shell.Run(limited, c.Line, environment, output)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("it did not end within %s; raise --app-timeout if it needs longer", timeout)
	}
	return err
}

var (
	// secretPrefixes begin the names of our settings, and of an action's inputs and runtime tokens.
	secretPrefixes = []string{"MINIWATCH_", "INPUT_", "ACTIONS_"}
	// secretNames hold a token, or a way to speak for us to a workflow or to systemd.
	secretNames = []string{
		"GITHUB_TOKEN", "GH_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_ENTERPRISE_TOKEN",
		"GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY",
		"CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET",
	}
)

// shortestToken keeps a placeholder such as "x" from being found in every value.
const shortestToken = 8

// withoutSecrets drops the variables that are ours, and any other that holds one of our tokens.
func withoutSecrets(environment []string) []string {
	var kept, tokens []string
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		name = strings.ToUpper(name) // as Windows does
		switch {
		case !isSecretName(name):
			kept = append(kept, variable)
		case strings.HasSuffix(name, "TOKEN") && len(value) >= shortestToken:
			tokens = append(tokens, value)
		}
	}
	return slices.DeleteFunc(kept, func(variable string) bool {
		return slices.ContainsFunc(tokens, func(token string) bool { return strings.Contains(variable, token) })
	})
}

func isSecretName(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return slices.Contains(secretNames, name) || slices.ContainsFunc(secretPrefixes, hasPrefix)
}
