package boards

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// ErrNoStandings says that no standings are stored for a player at the server in use.
var ErrNoStandings = fail.New(miniwatch.NotFound, "no standings are stored")

// Standings are a player's boards at one time.
type Standings struct {
	// Week is the Monday of the week that the weekly figures are for.
	Week      puzzle.Date `json:"week,omitzero"`
	FetchedAt time.Time   `json:"fetchedAt,omitzero"`
	Boards    []Board     `json:"boards"`
}

// Standings asks the server for a player's standings, and stores them. After a
// 429 or a Retry-After it makes no request until that wait is over, and returns
// an [Error] with RetryAt.
func (c *Client) Standings(ctx context.Context, player string) (Standings, error) {
	player, err := c.checkPlayer(player)
	if err != nil {
		return Standings{}, err
	}
	who, err := c.signedIn(player)
	if err != nil {
		return Standings{}, err
	}
	if err := c.checkWait(ctx, player); err != nil {
		return Standings{}, err
	}

	now := c.config.Now().UTC()
	boards, err := c.fetchBoards(ctx, who)
	if err != nil {
		return Standings{}, err
	}
	// The server does not say which week it means.
	standings := Standings{Week: puzzle.DateOf(now).Monday(), FetchedAt: now, Boards: boards}
	c.cache.excuse(c.cache.write(ctx, func(conn *sqlite.Conn) error { return saveStandings(conn, who, standings) }))
	return standings, nil
}

func (c *Client) fetchBoards(ctx context.Context, who account) ([]Board, error) {
	list, err := get[struct{ Boards []Board }](ctx, c, who, "/boards")
	if err != nil {
		return nil, err
	}
	if list.Boards == nil {
		return nil, lacking("a list of boards")
	}
	for i, board := range list.Boards {
		detail, err := get[struct{ Weekly, Lifetime []Row }](ctx, c, who, "/boards/"+url.PathEscape(board.ID))
		if err != nil {
			return nil, err
		}
		list.Boards[i].Weekly = detail.Weekly
		list.Boards[i].Lifetime = detail.Lifetime
	}
	return list.Boards, nil
}

func saveStandings(conn *sqlite.Conn, who account, standings Standings) error {
	doc, err := json.Marshal(standings)
	if err != nil {
		return err
	}
	return conn.Exec("REPLACE INTO standings (player, server, doc) VALUES (?, ?, ?)", who.player, who.server, doc)
}

// StoredStandings returns a player's last standings from the server in use, or
// [ErrNoStandings]. It makes no request.
func (c *Client) StoredStandings(ctx context.Context, player string) (Standings, error) {
	player, err := c.checkPlayer(player)
	if err != nil {
		return Standings{}, err
	}
	who, err := c.loadAccount(player)
	if err != nil {
		return Standings{}, err
	}
	var standings Standings
	var found bool
	err = c.cache.read(ctx, func(conn *sqlite.Conn) error {
		row := conn.Row("SELECT doc FROM standings WHERE player = ? AND server = ?", who.player, who.server)
		found, err = c.cache.scanJSON(row, &standings)
		return err
	})
	if err != nil {
		return Standings{}, err
	}
	if !found {
		return Standings{}, fmt.Errorf("%w for player %q", ErrNoStandings, player)
	}
	return standings, nil
}
