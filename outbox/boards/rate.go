package boards

import (
	"context"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
)

const (
	writesPerWindow = 60
	// writeWindow is a minute, and a margin for requests that travel at different speeds.
	writeWindow = time.Minute + 500*time.Millisecond

	rateLimitDetail = "waits for the limit of 60 writes a minute"
)

// reserveWrite keeps all processes together within the server's limit for a
// player. It returns 0 if a write may go now, and else how long it must wait.
// Without the cache it lets each write go, and the server's 429 holds us.
func (c *Client) reserveWrite(ctx context.Context, player string) (wait time.Duration) {
	now := c.config.Now()
	var writes int
	var oldest time.Time
	err := c.cache.write(ctx, func(conn *sqlite.Conn) error {
		err := conn.Exec("DELETE FROM writes WHERE at <= ? OR at > ?",
			sqlite.Micros(now.Add(-writeWindow)), sqlite.Micros(clock.Horizon(now)))
		if err != nil {
			return err
		}
		row := conn.Row("SELECT count(*), min(at) FROM writes WHERE player = ?", player)
		if err := row.Scan(&writes, sqlite.Time(&oldest)); err != nil || writes >= writesPerWindow {
			return err
		}
		return conn.Exec("INSERT INTO writes (player, at) VALUES (?, ?)", player, sqlite.Micros(now))
	})
	c.cache.excuse(err)
	if writes < writesPerWindow {
		return 0
	}
	return oldest.Add(writeWindow).Sub(now)
}
