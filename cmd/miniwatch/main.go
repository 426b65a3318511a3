// Command miniwatch downloads Crosshare's daily mini, notices when Crosshare
// changes, and keeps solve results safe until they are delivered.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/scraper"
)

const (
	envPrefix     = "MINIWATCH"
	defaultListen = "127.0.0.1:8617"
)

type grammar struct {
	globals

	Get      getCmd      `cmd:"" group:"Puzzles" help:"Save a mini, or a month of them."`
	Show     showCmd     `cmd:"" group:"Puzzles" help:"Draw a puzzle's grid and clues."`
	List     listCmd     `cmd:"" group:"Puzzles" help:"List a month's minis."`
	Months   monthsCmd   `cmd:"" group:"Puzzles" help:"Show what is stored of each month."`
	Registry registryCmd `cmd:"" group:"Puzzles" help:"Print each day's canonical id, with no request."`

	Canary   canaryCmd   `cmd:"" group:"Watching" help:"Check once that the app works, and report to GitHub."`
	Runs     runsCmd     `cmd:"" group:"Watching" help:"List past checks, show one, or write out its responses."`
	Replay   replayCmd   `cmd:"" group:"Watching" help:"Serve a recording as a stand-in for the site."`
	Contract contractCmd `cmd:"" group:"Watching" help:"Print what Crosscue needs of Crosshare, to be edited."`
	Serve    serveCmd    `cmd:"" group:"Watching" help:"Run the daemon: canary, delivery, status page and API."`
	Demo     demoCmd     `cmd:"" group:"Watching" help:"Run the daemon on made-up services, with no network."`
	Status   statusCmd   `cmd:"" group:"Watching" help:"Show the canary, archive and outbox at a glance."`
	Health   healthCmd   `cmd:"" group:"Watching" help:"Ask a running daemon whether it is well."`

	Submit submitCmd `cmd:"" group:"Results" help:"Queue a solve result, and try to deliver it."`
	Outbox outboxCmd `cmd:"" group:"Results" help:"See and manage queued results."`
	Boards boardsCmd `cmd:"" group:"Results" help:"Join Challenge Boards and see standings."`

	Export     exportCmd     `cmd:"" group:"Upkeep" help:"Write a backup."`
	Import     importCmd     `cmd:"" group:"Upkeep" help:"Merge a backup."`
	Completion completionCmd `cmd:"" group:"Upkeep" help:"Print a shell completion script."`
	Version    versionCmd    `cmd:"" group:"Upkeep" help:"Print the version."`
}

func (grammar) Help() string { return examples("demo", "get", "canary --help") }

func examples(commands ...string) string {
	return "Examples:\n\n\tminiwatch " + strings.Join(commands, "\n\tminiwatch ")
}

func newParser(g *grammar) *kong.Kong {
	return kong.Must(g,
		kong.Name("miniwatch"),
		kong.Description("Know when Crosshare breaks your crossword app, and keep puzzles and solve results safe."),
		kong.DefaultEnvars(envPrefix),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.Vars{
			"version":   "miniwatch " + version.Full(),
			"crosshare": scraper.DefaultURL,
			"schedule":  canary.DefaultSchedule,
			"listen":    defaultListen,
			"source":    app.DefaultSourceRepo,
		})
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal kills
	unsetEmptySettings()
	if len(args) == 0 {
		args = []string{"--help"}
	}

	var g grammar
	c := &cli{ctx: ctx, globals: &g.globals}
	parsed, err := newParser(&g).Parse(args)
	if err != nil {
		fromEnv, _ := strconv.ParseBool(os.Getenv(envPrefix + "_JSON"))
		g.JSON = fromEnv || slices.Contains(args, "--json")
		return c.exit(fail.Usage("%w; see miniwatch --help", err))
	}
	err = parsed.Run(c)
	if c.app != nil {
		err = errors.Join(err, c.app.Close())
	}
	return c.exit(err)
}

// unsetEmptySettings takes an empty variable for an unset one, as Compose files and workflows mean it.
func unsetEmptySettings() {
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		if value == "" && strings.HasPrefix(name, envPrefix+"_") {
			_ = os.Unsetenv(name)
		}
	}
}
