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
	"regexp"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// CredentialsVersion is the version of a player's credentials file.
const CredentialsVersion = 1

// DefaultPlayer is the player that "" stands for.
const DefaultPlayer = "me"

// ErrNoCredentials says that a player has no token for the server.
var ErrNoCredentials = fail.New(miniwatch.NoCredentials, "no credentials")

var playerPattern = regexp.MustCompile(`^[a-z0-9_-]{1,32}$`)

// PlayerName checks a player's local name, and returns it in lower case.
func PlayerName(s string) (string, error) {
	name := cmp.Or(strings.ToLower(strings.TrimSpace(s)), DefaultPlayer)
	if !playerPattern.MatchString(name) {
		return "", fmt.Errorf("%.40q cannot name a player; use up to 32 of a-z, 0-9, - and _", s)
	}
	return name, nil
}

// credentials has an identity for each server, so that trying another server
// loses no recovery secret.
type credentials struct {
	Version int                 `json:"version"`
	Current string              `json:"current"`
	Servers map[string]identity `json:"servers"`
}

type identity struct {
	Token          string `json:"authToken,omitempty"`
	PlayerID       string `json:"playerId,omitempty"`
	RecoverySecret string `json:"recoverySecret,omitempty"`
	url            string
}

// scrub readies the server's words for a log, even if it echoes a secret.
func (who identity) scrub(s string) string {
	for _, secret := range []string{who.Token, who.RecoverySecret} {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, "[secret]")
		}
	}
	return text.Clip(s, 300)
}

func (c *Client) path(player, file string) string {
	// The name could come from an imported entry.
	return filepath.Join(c.config.Dir, "player-"+filepath.Base(player)+"."+file)
}

func (c *Client) lock(ctx context.Context, player, what string) (unlock func(), err error) {
	if err := os.MkdirAll(c.config.Dir, 0o700); err != nil {
		return nil, err
	}
	return disk.Lock(ctx, c.path(player, what+".lock"))
}

// identity returns the player's identity at the server in use. With
// [ErrNoCredentials] it still has that server's address, if there is one.
func (c *Client) identity(player string) (identity, error) {
	path := c.path(player, "credentials.json")
	stored, err := disk.Load[credentials](path)
	if err != nil {
		return identity{}, err
	}
	if stored.Version > CredentialsVersion {
		return identity{}, fmt.Errorf("%s needs a newer miniwatch", path)
	}
	url := cmp.Or(c.config.URL, stored.Current)
	who := stored.Servers[url]
	if who.url = url; who.Token == "" {
		return who, fmt.Errorf("player %q has %w for %s; join a board or log in", player, ErrNoCredentials, cmp.Or(url, "Challenge Boards"))
	}
	return who, nil
}

// save keeps the stored fields that who lacks. The caller holds the lock.
func (c *Client) save(player string, who identity) error {
	path := c.path(player, "credentials.json")
	stored, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	changed, err := json.Marshal(credentials{CredentialsVersion, who.url, map[string]identity{who.url: who}})
	if err != nil {
		return err
	}
	return disk.Store(path, json.RawMessage(jsondoc.Overlay(stored, changed)))
}

// Players returns the players who have credentials.
func (c *Client) Players() []string {
	files, _ := os.ReadDir(c.config.Dir) // none, until someone joins
	var players []string
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".credentials.json"); ok {
			players = append(players, strings.TrimPrefix(name, "player-"))
		}
	}
	return players
}
