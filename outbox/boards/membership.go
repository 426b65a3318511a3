package boards

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

const maxBoardName = 30

type joinRequest struct {
	InviteLink string `json:"inviteLink"`
}

// Join puts a player on the board that invite leads to. A player with no
// identity at the server is first created there, under displayName.
func (c *Client) Join(ctx context.Context, player, invite, displayName string) (Board, error) {
	invite = trim(invite)
	if !strings.Contains(invite, "/join/") {
		return Board{}, fail.New(miniwatch.Invalid,
			"expected the whole invite link, such as https://…/join/BOARD?token=…")
	}
	joined, err := c.enter(ctx, player, displayName, func(who account) (Invitation, error) {
		if wait := c.reserveWrite(ctx, who.player); wait > 0 {
			return Invitation{}, fail.New(ReasonRateLimited, "60 writes were made this minute; try again in a minute")
		}
		return post[Invitation](ctx, c, who, "/invites/join", joinRequest{InviteLink: invite})
	})
	return joined.Board, err
}

// NewBoard describes a board to create.
type NewBoard struct {
	// Name has 1 to 30 characters.
	Name string `json:"name"`
	// RankingMode defaults to [AverageTime].
	RankingMode RankingMode `json:"rankingMode"`
}

// Invitation is a board, and the link that joins it.
type Invitation struct {
	Board Board `json:"board"`
	// InviteLink is good for 30 days. The server does not show it again.
	InviteLink string `json:"inviteLink"`
}

// Create makes a board with player as its first member. A player with no
// identity at the server is first created there, under displayName. Each call
// makes another board, whatever its name.
func (c *Client) Create(ctx context.Context, player string, board NewBoard, displayName string) (Invitation, error) {
	name := trim(board.Name)
	if name == "" || utf8.RuneCountInString(name) > maxBoardName {
		return Invitation{}, fail.Usage("a board's name must have 1 to %d characters", maxBoardName)
	}
	// The server would take a mode that it does not know for the default, and say nothing.
	mode, err := ParseRankingMode(string(board.RankingMode))
	if err != nil {
		return Invitation{}, err
	}
	created, err := c.enter(ctx, player, displayName, func(who account) (Invitation, error) {
		return post[Invitation](ctx, c, who, "/boards", NewBoard{Name: name, RankingMode: mode})
	})
	if err != nil {
		return Invitation{}, err
	}
	if created.InviteLink == "" {
		return Invitation{}, lacking("an invite link")
	}
	return created, nil
}

// enter makes a request that puts a player on a board, creating the player first if need be.
func (c *Client) enter(
	ctx context.Context, player, displayName string, request func(account) (Invitation, error),
) (Invitation, error) {
	var answer Invitation
	err := c.changeAccount(ctx, player, func(who account) error {
		who, err := c.enrol(ctx, who, displayName)
		if err != nil {
			return err
		}
		answer, err = request(who)
		return err
	})
	if err != nil {
		return Invitation{}, err
	}
	if answer.Board.ID == "" {
		return Invitation{}, lacking("a board")
	}
	return answer, nil
}
