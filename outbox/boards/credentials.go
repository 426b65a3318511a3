package boards

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// CredentialsVersion is the version of a player's credentials file.
const CredentialsVersion = 1

// ErrNoCredentials says that a player has no token for the server.
var ErrNoCredentials = fail.New(miniwatch.NoCredentials, "no credentials")

const credentialsSuffix = ".credentials.json"

// credentialsFile has an identity for each server, so that trying another
// server loses no recovery secret.
type credentialsFile struct {
	Version int                 `json:"version"`
	Current string              `json:"current"`
	Servers map[string]identity `json:"servers"`
}

type identity struct {
	Token          string `json:"authToken,omitempty"`
	PlayerID       string `json:"playerId,omitempty"`
	RecoverySecret string `json:"recoverySecret,omitempty"`
}

// account is a local player at one server. The identity is zero if they have none there.
type account struct {
	identity
	player, server string
}

// scrub readies the server's words for a log, even if it echoes a secret.
func (who account) scrub(s string) string {
	for _, secret := range []string{who.Token, who.RecoverySecret} {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, "[secret]")
		}
	}
	return text.Clip(s, 300)
}

func (c *Client) playerFile(player, suffix string) string {
	// The name could come from an imported entry, and must not lead out of the folder.
	return filepath.Join(c.config.Dir, "player-"+filepath.Base(player)+suffix)
}

// playersWith returns the players who have a file with that suffix.
func (c *Client) playersWith(suffix string) []string {
	files, _ := os.ReadDir(c.config.Dir) // there is no folder until someone joins
	var players []string
	for _, file := range files {
		stem, hasSuffix := strings.CutSuffix(file.Name(), suffix)
		player, hasPrefix := strings.CutPrefix(stem, "player-")
		if hasPrefix && hasSuffix {
			players = append(players, player)
		}
	}
	return players
}

func (c *Client) lockCredentials(ctx context.Context, player string) (unlock func(), err error) {
	if err := os.MkdirAll(c.config.Dir, 0o700); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, c.playerFile(player, ".credentials.lock"))
}

// loadAccount returns the player's account at the server in use.
func (c *Client) loadAccount(player string) (account, error) {
	path := c.playerFile(player, credentialsSuffix)
	stored, err := disk.Load[credentialsFile](path)
	if err != nil {
		return account{}, err
	}
	if stored.Version > CredentialsVersion {
		return account{}, fmt.Errorf("%s needs a newer miniwatch", path)
	}
	server := cmp.Or(c.config.URL, stored.Current)
	return account{identity: stored.Servers[server], player: player, server: server}, nil
}

// signedIn is loadAccount for a call that needs a token.
func (c *Client) signedIn(player string) (account, error) {
	who, err := c.loadAccount(player)
	if err != nil {
		return account{}, err
	}
	if who.Token == "" {
		server := cmp.Or(who.server, "Challenge Boards")
		return account{}, fmt.Errorf("player %q has %w for %s; join or create a board",
			player, ErrNoCredentials, server)
	}
	return who, nil
}

// saveAccount keeps the stored fields that who lacks. The caller holds the lock.
func (c *Client) saveAccount(who account) error {
	path := c.playerFile(who.player, credentialsSuffix)
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	changed, err := json.Marshal(credentialsFile{
		Version: CredentialsVersion,
		Current: who.server,
		Servers: map[string]identity{who.server: who.identity},
	})
	if err != nil {
		return err
	}
	return disk.Store(path, json.RawMessage(jsondoc.Overlay(stored, changed)))
}
