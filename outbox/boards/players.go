package boards

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox"
)

// DefaultPlayer is the player that "" stands for.
const DefaultPlayer = "me"

var (
	// ErrNoURL says that neither the [Config] nor the player names a server.
	ErrNoURL = fail.Usage("no Boards address is known for this player")
	// ErrNoDisplayName says that a player must be created at the server, and was given no name to show.
	ErrNoDisplayName = errors.New("needs a display name")
)

var (
	playerPattern = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`)
	tokenPattern  = regexp.MustCompile(`^[[:graph:]]+$`)
)

// PlayerName checks a player's local name, and returns it in lower case.
func PlayerName(s string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(s))
	if name == "" {
		return DefaultPlayer, nil
	}
	if !playerPattern.MatchString(name) {
		return "", fail.Usage("%.40q cannot name a player; use up to 32 of a-z, 0-9, - and _", s)
	}
	return name, nil
}

// Players returns the players who have credentials.
func (c *Client) Players() []string {
	if c.check() != nil {
		return nil
	}
	return c.playersWith(credentialsSuffix)
}

// Login stores a player's token. It makes no request.
func (c *Client) Login(ctx context.Context, player, token string) error {
	token = trim(token)
	scheme, rest, hasScheme := strings.Cut(token, " ")
	if hasScheme && strings.EqualFold(scheme, "Bearer") {
		token = trim(rest)
	}
	if !tokenPattern.MatchString(token) {
		return fail.New(miniwatch.Invalid, "expected the token alone, as one word of ASCII")
	}
	return c.changeAccount(ctx, player, func(who account) error {
		who.Token = token
		return c.saveAccount(who)
	})
}

// Restore trades the recovery secret of a player that this package created for
// a new token. That signs the player out on every other device, so call it only
// when asked to.
func (c *Client) Restore(ctx context.Context, player string) error {
	return c.changeAccount(ctx, player, func(who account) error {
		if who.RecoverySecret == "" {
			return fail.New(miniwatch.NoCredentials,
				"player %q has no recovery secret here, as only one that was created here does; "+
					"log in with a token instead", who.player)
		}
		who.Token = ""
		body := identityRequest{PlayerID: who.PlayerID, RecoverySecret: who.RecoverySecret}
		restored, err := c.obtainToken(ctx, who, "/players/restore", body)
		if err != nil {
			return err
		}
		return c.saveAccount(restored)
	})
}

// changeAccount runs change under the player's lock, and then releases their
// held results. The account has no token if the player is new to the server.
func (c *Client) changeAccount(ctx context.Context, player string, change func(account) error) error {
	player, err := c.checkPlayer(player)
	if err != nil {
		return err
	}
	unlock, err := c.lockCredentials(ctx, player)
	if err != nil {
		return err
	}
	defer unlock()

	who, err := c.loadAccount(player)
	if err != nil {
		return err
	}
	if who.server == "" {
		return ErrNoURL
	}
	if err := change(who); err != nil {
		return err
	}
	return c.queue.Release(ctx, outbox.ThisGroup, player)
}

// enrol creates the player at the server if they have no token there. It saves
// the account at once, so that a bad invite does not cost the identity.
func (c *Client) enrol(ctx context.Context, who account, displayName string) (account, error) {
	if who.Token != "" {
		return who, c.saveAccount(who) // the server becomes the player's current one
	}
	if displayName == "" {
		return account{}, fmt.Errorf("player %q is new here, and %w", who.player, ErrNoDisplayName)
	}
	created, err := c.obtainToken(ctx, who, "/players/bootstrap", identityRequest{DisplayName: displayName})
	if err != nil {
		return account{}, err
	}
	return created, c.saveAccount(created)
}

type identityRequest struct {
	DisplayName    string `json:"displayName,omitempty"`
	PlayerID       string `json:"playerId,omitempty"`
	RecoverySecret string `json:"recoverySecret,omitempty"`
}

type identityAnswer struct {
	Player         struct{ ID string }
	AuthToken      string
	RecoverySecret string
}

// obtainToken asks a route that hands out a token, and returns who with it.
func (c *Client) obtainToken(ctx context.Context, who account, path string, body identityRequest) (account, error) {
	answer, err := post[identityAnswer](ctx, c, who, path, body)
	if err != nil {
		return account{}, err
	}
	if answer.AuthToken == "" {
		return account{}, lacking("a token")
	}
	who.identity = identity{Token: answer.AuthToken, PlayerID: answer.Player.ID, RecoverySecret: answer.RecoverySecret}
	return who, nil
}
