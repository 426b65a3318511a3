package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"

	"golang.org/x/term"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

type boardsCmd struct {
	playerFlag
	Join      joinCmd      `cmd:"" help:"Join a board, creating the player if there is none."`
	Login     loginCmd     `cmd:"" help:"Store a player's token, read from stdin."`
	Restore   restoreCmd   `cmd:"" help:"Get a new token with the recovery secret. This signs out the player's other devices."`
	Standings standingsCmd `cmd:"" help:"Flush, then show this week's standings."`
}

func (boardsCmd) Help() string { return examples("boards standings", "boards join --help") }

// identified is the result of a command that sets up a player.
type identified struct {
	Player string        `json:"player"`
	Board  *boards.Board `json:"board,omitempty"`
}

// identify runs change for the player, and prints the sentence that it returns.
func (cmd *boardsCmd) identify(c *cli, change func(*boards.Client, *identified) (string, error)) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	client, player, err := a.Results.BoardsFor(c.ctx, cmd.Player)
	if err != nil {
		return err
	}
	result := identified{Player: player}
	sentence, err := change(client, &result)
	if errors.Is(err, boards.ErrNoURL) {
		return fail.Usage("%w; give it with --boards-url", err)
	}
	if err != nil {
		return err
	}
	return report(c, result, func(p printer) { p.line("%s", sentence) })
}

type joinCmd struct {
	Invite string `arg:"" help:"The invite link."`
	Name   string `help:"A new player's display name: up to 10 letters, digits, spaces, - or _."`
}

func (joinCmd) Help() string {
	return examples("boards join 'INVITE-LINK' --name Solver --boards-url https://boards.example")
}

func (cmd joinCmd) Run(c *cli, parent *boardsCmd) error {
	return parent.identify(c, func(client *boards.Client, result *identified) (string, error) {
		board, err := client.Join(c.ctx, result.Player, cmd.Invite, cmd.Name)
		result.Board = &board
		return fmt.Sprintf("Joined %s, which has %s.", board.Name, text.Count(board.PlayerCount, "player")), err
	})
}

type loginCmd struct{}

func (loginCmd) Help() string {
	return "It makes no request, and releases the player's held results.\n\n" + examples("boards login --boards-url https://boards.example < token.txt")
}

func (loginCmd) Run(c *cli, parent *boardsCmd) error {
	token, err := readToken()
	if err != nil {
		return err
	}
	return parent.identify(c, func(client *boards.Client, result *identified) (string, error) {
		return "Stored the token of player " + result.Player + ".", client.Login(c.ctx, result.Player, string(token))
	})
}

func readToken() ([]byte, error) {
	signal.Reset(os.Interrupt) // a read cannot be cancelled, and nothing is open yet
	if !isTerminal(os.Stdin) {
		return io.ReadAll(io.LimitReader(text.Decode(os.Stdin), 8<<10))
	}
	note("Paste the token and press Enter:")
	return term.ReadPassword(int(os.Stdin.Fd()))
}

type restoreCmd struct{}

func (restoreCmd) Help() string { return examples("boards restore") }

func (restoreCmd) Run(c *cli, parent *boardsCmd) error {
	return parent.identify(c, func(client *boards.Client, result *identified) (string, error) {
		return "Restored player " + result.Player + ". Their other devices are signed out.", client.Restore(c.ctx, result.Player)
	})
}

type standingsCmd struct{}

func (standingsCmd) Help() string { return examples("boards standings") }

func (standingsCmd) Run(c *cli, parent *boardsCmd) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	standings, err := a.Results.Standings(c.ctx, parent.Player)
	if err != nil {
		return err
	}
	c.noteStale(standings.Freshness)
	return report(c, standings, func(p printer) {
		if len(standings.Boards) == 0 {
			p.line("Player %s is on no board.", standings.Player)
		}
		for _, board := range standings.Boards {
			p.line("%s, week of %s", board.Name, standings.Week)
			p.row("RANK", "PLAYER", "CLEAN", "AVERAGE", "BEST")
			for _, row := range board.Weekly {
				name := row.Player.DisplayName
				if row.Player.IsMe {
					name += " (you)"
				}
				p.row(strconv.Itoa(row.Rank), name, strconv.Itoa(row.CleanSolves), row.AvgClean, row.BestClean)
			}
			p.line("")
		}
	})
}
