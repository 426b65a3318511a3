package app

import (
	"context"

	"github.com/miniwatch/miniwatch/outbox/boards"
)

// Account is the answer of a use case that sets up a player.
type Account struct {
	Player     string        `json:"player"`
	Board      *boards.Board `json:"board,omitempty"`
	InviteLink string        `json:"inviteLink,omitempty"`
}

// Join puts a player on a board, and stores their standings.
func (r *Results) Join(ctx context.Context, player, invite, displayName string) (Account, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Account{}, err
	}
	board, err := client.Join(ctx, player, invite, displayName)
	if err != nil {
		return Account{}, err
	}
	r.storeStandings(ctx, client, player)
	return Account{Player: player, Board: &board}, nil
}

// CreateBoard makes a board with the player on it, and stores their standings.
func (r *Results) CreateBoard(
	ctx context.Context, player string, board boards.NewBoard, displayName string,
) (Account, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Account{}, err
	}
	created, err := client.Create(ctx, player, board, displayName)
	if err != nil {
		return Account{}, err
	}
	r.storeStandings(ctx, client, player)
	return Account{Player: player, Board: &created.Board, InviteLink: created.InviteLink}, nil
}

// storeStandings lets the status page show a new board at once.
func (r *Results) storeStandings(ctx context.Context, client *boards.Client, player string) {
	ctx, cancel := context.WithTimeout(ctx, deliveryPatience)
	defer cancel()
	if _, err := client.Standings(ctx, player); err != nil {
		r.log.Warn("the board's standings are not stored yet; run `miniwatch boards standings`", "error", err)
	}
}

// Login stores a player's token. It makes no request.
func (r *Results) Login(ctx context.Context, player, token string) (Account, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Account{}, err
	}
	return Account{Player: player}, client.Login(ctx, player, token)
}

// Restore gets a player a new token, which signs out their other devices.
func (r *Results) Restore(ctx context.Context, player string) (Account, error) {
	client, player, err := r.boardsFor(ctx, player)
	if err != nil {
		return Account{}, err
	}
	return Account{Player: player}, client.Restore(ctx, player)
}
