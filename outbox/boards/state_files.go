package boards

import (
	"context"
	"os"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

// standingsFile is a player's standings as miniwatch 0.1 stores them.
type standingsFile struct {
	Server string `json:"server"`
	Standings
}

// adoptStateFiles moves the standings of miniwatch 0.1 into db, and removes its
// state files. The others hold a sum of the outbox and one minute's write times.
func (c *Client) adoptStateFiles(ctx context.Context, db *sqlite.DB) error {
	const standingsSuffix = ".standings.json"
	for _, player := range c.playersWith(standingsSuffix) {
		stored, err := disk.Load[standingsFile](c.playerFile(player, standingsSuffix))
		if err != nil || stored.Server == "" {
			continue // damaged standings are fetched again
		}
		who := account{player: player, server: stored.Server}
		err = db.Write(ctx, func(conn *sqlite.Conn) error { return saveStandings(conn, who, stored.Standings) })
		if err != nil {
			return err
		}
	}
	for _, suffix := range []string{standingsSuffix, ".record.json", ".writes.json", ".writes.lock"} {
		for _, player := range c.playersWith(suffix) {
			_ = os.Remove(c.playerFile(player, suffix)) // another process may have been first
		}
	}
	return nil
}
