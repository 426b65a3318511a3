package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

const (
	addressHelp = "The server's address is not the host in an invite link. Ask whoever runs the server; " +
		"Crosscue's is in the Environments table of DEPLOYMENT.md in its repository."
	phoneHelp = "The player on your phone cannot be brought over, since the app shows neither its token nor its " +
		"recovery secret. miniwatch makes a second player, with times of its own."
)

type boardsCmd struct {
	playerFlag
	Create    createCmd    `cmd:"" help:"Make a board, and print its invite link."`
	Join      joinCmd      `cmd:"" help:"Join a board, creating the player if there is none."`
	Login     loginCmd     `cmd:"" help:"Store a player's token, read from stdin."`
	Restore   restoreCmd   `cmd:"" help:"Get a new token with the recovery secret. This signs out other devices."`
	Standings standingsCmd `cmd:"" help:"Flush, then show this week's standings."`
}

func (boardsCmd) Help() string {
	return paragraphs(addressHelp, phoneHelp,
		examples("boards standings", "boards create --help", "boards join --help"))
}

func paragraphs(each ...string) string { return strings.Join(each, "\n\n") }

// withNextStep adds to a failure to set up a player which flag mends it.
func withNextStep(err error) error {
	refusal, fromServer := errors.AsType[*boards.Error](err)
	switch {
	case errors.Is(err, boards.ErrNoURL):
		return fmt.Errorf("%w; give it with --boards-url. %s", err, addressHelp)
	case errors.Is(err, boards.ErrNoDisplayName):
		return fmt.Errorf("%w; give one with --name. %s", err, phoneHelp)
	case fromServer && isAnotherSite(refusal):
		return fmt.Errorf("%w; check --boards-url. %s", err, addressHelp)
	}
	return err
}

// isAnotherSite reports an answer that is neither the API's nor that of a server which is down or busy.
func isAnotherSite(refusal *boards.Error) bool {
	isUp := refusal.Status != 0 && refusal.Status < http.StatusInternalServerError && refusal.RetryAt.IsZero()
	return isUp && (refusal.Code == "" || refusal.Code == boards.ReasonWrongURL)
}

type displayNameFlag struct {
	Name string `help:"A new player's display name: up to 10 letters, digits, spaces, - or _."`
}

type createCmd struct {
	Board words `arg:"" name:"name" help:"The board's name: up to 30 characters."`
	displayNameFlag
	RankBy string `default:"average" placeholder:"MODE" help:"Rank by average, fastest or total time."`
}

func (createCmd) Help() string {
	return paragraphs(addressHelp, phoneHelp, examples(
		"boards create 'Teapot Club' --name Solver --boards-url https://boards.example",
		"boards create Sprinters --rank-by fastest"))
}

func (cmd createCmd) Run(c *cli, parent *boardsCmd) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	board := boards.NewBoard{Name: cmd.Board.String(), RankingMode: boards.RankingMode(cmd.RankBy)}
	account, err := a.Results.CreateBoard(c.ctx, parent.Player, board, cmd.Name)
	if err != nil {
		return withNextStep(err)
	}
	return report(c, account, func(p printer) {
		p.line("Created %s, ranked by %s.", account.Board.Name, account.Board.RankingMode.Label())
		p.line("Others can join for 30 days with this link, which is not shown again:")
		p.line("%s", account.InviteLink)
	})
}

type joinCmd struct {
	Invite string `arg:"" help:"The invite link."`
	displayNameFlag
}

func (joinCmd) Help() string {
	return paragraphs(addressHelp, phoneHelp,
		examples("boards join 'INVITE-LINK' --name Solver --boards-url https://boards.example"))
}

func (cmd joinCmd) Run(c *cli, parent *boardsCmd) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	account, err := a.Results.Join(c.ctx, parent.Player, cmd.Invite, cmd.Name)
	if err != nil {
		return withNextStep(err)
	}
	return report(c, account, func(p printer) {
		board := account.Board
		p.line("Joined %s, which has %s.", board.Name, text.Count(board.PlayerCount, "player"))
		p.line("It is ranked by %s.", board.RankingMode.Label())
	})
}

type loginCmd struct{}

func (loginCmd) Help() string {
	return paragraphs(
		"It makes no request, and releases the player's held results. It is for a token that another miniwatch "+
			"or your own program was given: the app does not show the token of a phone's player.",
		examples("boards login --boards-url https://boards.example < token.txt"))
}

func (loginCmd) Run(c *cli, parent *boardsCmd) error {
	token, err := readSecret(c.ctx, "Paste the token and press Enter:")
	if err != nil {
		return err
	}
	a, err := c.open()
	if err != nil {
		return err
	}
	account, err := a.Results.Login(c.ctx, parent.Player, token)
	if err != nil {
		return withNextStep(err)
	}
	return report(c, account, func(p printer) { p.line("Stored the token of player %s.", account.Player) })
}

type restoreCmd struct{}

func (restoreCmd) Help() string {
	return paragraphs("It works only for a player that this data directory created.", examples("boards restore"))
}

func (restoreCmd) Run(c *cli, parent *boardsCmd) error {
	a, err := c.open()
	if err != nil {
		return err
	}
	account, err := a.Results.Restore(c.ctx, parent.Player)
	if err != nil {
		return withNextStep(err)
	}
	return report(c, account, func(p printer) {
		p.line("Restored player %s. Their other devices are signed out.", account.Player)
	})
}
