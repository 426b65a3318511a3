package boards

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/miniwatch/miniwatch/outbox"
)

// ErrNoURL says that neither the [Config] nor the player names a server.
var ErrNoURL = errors.New("no Boards address is known for this player")

// withIdentity runs change on a player's identity, with no token if there is
// none yet, and then releases the player's held results.
func (c *Client) withIdentity(ctx context.Context, player string, change func(player string, who identity) error) error {
	player, err := PlayerName(player)
	if err != nil {
		return err
	}
	unlock, err := c.lock(ctx, player, "credentials")
	if err != nil {
		return err
	}
	defer unlock()
	who, err := c.identity(player)
	if err != nil && !errors.Is(err, ErrNoCredentials) {
		return err
	}
	if who.url == "" {
		return ErrNoURL
	}
	if err := change(player, who); err != nil {
		return err
	}
	return c.queue.Release(ctx, outbox.ThisGroup, player)
}

// Login stores a player's token. It makes no request.
func (c *Client) Login(ctx context.Context, player, token string) error {
	token = trim(token)
	if scheme, rest, ok := strings.Cut(token, " "); ok && strings.EqualFold(scheme, "Bearer") {
		token = trim(rest)
	}
	if token == "" || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("expected the token alone, as one word of ASCII")
	}
	return c.withIdentity(ctx, player, func(player string, who identity) error {
		who.Token = token
		return c.save(player, who)
	})
}

// Join puts a player on the board that invite leads to. A player with no
// identity at the server is first created there, under displayName.
func (c *Client) Join(ctx context.Context, player, invite, displayName string) (Board, error) {
	var answer struct{ Board Board }
	if invite = trim(invite); !strings.Contains(invite, "/join/") {
		return Board{}, errors.New("expected the whole invite link, such as https://…/join/BOARD?token=…")
	}
	err := c.withIdentity(ctx, player, func(player string, who identity) (err error) {
		if who.Token == "" {
			if displayName == "" {
				return fmt.Errorf("player %q is new here, and needs a display name", player)
			}
			if who, err = c.obtain(ctx, who, "/players/bootstrap", request{DisplayName: displayName}); err != nil {
				return err
			}
		}
		// Saved before joining, so that a bad invite does not cost the identity.
		if err := c.save(player, who); err != nil {
			return err
		}
		if err := c.reserveWrite(ctx, player); err != nil {
			return err
		}
		return c.call(ctx, who, http.MethodPost, "/invites/join", request{InviteLink: invite}.encode(), &answer)
	})
	if err == nil && answer.Board.ID == "" {
		err = &Error{Message: "expected a board in its answer, found none"}
	}
	return answer.Board, err
}

// Restore trades the recovery secret that [Client.Join] kept for a new token.
// That signs the player out on every other device, so call it only when asked to.
func (c *Client) Restore(ctx context.Context, player string) error {
	return c.withIdentity(ctx, player, func(player string, who identity) error {
		if who.RecoverySecret == "" {
			return fmt.Errorf("player %q has no recovery secret here; log in with a token instead", player)
		}
		who.Token = ""
		who, err := c.obtain(ctx, who, "/players/restore", request{PlayerID: who.PlayerID, RecoverySecret: who.RecoverySecret})
		if err != nil {
			return err
		}
		return c.save(player, who)
	})
}

type request struct {
	DisplayName    string `json:"displayName,omitempty"`
	InviteLink     string `json:"inviteLink,omitempty"`
	PlayerID       string `json:"playerId,omitempty"`
	RecoverySecret string `json:"recoverySecret,omitempty"`
}

func (r request) encode() json.RawMessage {
	body, _ := json.Marshal(r) // strings always encode
	return body
}

// obtain asks a route that hands out a token.
func (c *Client) obtain(ctx context.Context, who identity, path string, body request) (identity, error) {
	answer := struct {
		identity
		Player struct{ ID string }
	}{identity: who}
	if err := c.call(ctx, who, http.MethodPost, path, body.encode(), &answer); err != nil {
		return who, err
	}
	if answer.PlayerID = answer.Player.ID; answer.Token == "" {
		return who, &Error{Message: "expected a token in its answer, found none"}
	}
	return answer.identity, nil
}
