package boards

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Solve is a day that a player has solved: its latest result, unless that is [Unsolved].
type Solve struct {
	Date       puzzle.Date `json:"date"`
	Completion Completion  `json:"completionType"`
	ElapsedMs  int64       `json:"elapsedMs"`
}

// solveEntry is a solve, and where it is in the outbox.
type solveEntry struct {
	Solve
	key string
	id  int64
}

// Record returns a player's record. It makes no request.
func (c *Client) Record(ctx context.Context, player string) (Record, error) {
	player, err := c.checkPlayer(player)
	if err != nil {
		return Record{}, err
	}
	record, cacheErr := c.cachedRecord(ctx, player)
	if cacheErr == nil {
		return record, nil
	}
	solves, err := c.allSolves(ctx, player)
	if err != nil {
		return Record{}, err
	}
	c.cache.excuse(cacheErr)
	return recordOf(solves), nil
}

// Solves returns the days from first to last that a player has solved, in
// order, whether or not the results are delivered. It makes no request.
func (c *Client) Solves(ctx context.Context, player string, first, last puzzle.Date) ([]Solve, error) {
	player, err := c.checkPlayer(player)
	if err != nil {
		return nil, err
	}
	solves, cacheErr := c.cachedSolves(ctx, player, first, last)
	if cacheErr == nil {
		return latestOfEachDay(solves), nil
	}
	solves, err = c.allSolves(ctx, player)
	if err != nil {
		return nil, err
	}
	c.cache.excuse(cacheErr)
	isOutside := func(s solveEntry) bool { return first.After(s.Date) || s.Date.After(last) }
	return latestOfEachDay(slices.DeleteFunc(solves, isOutside)), nil
}

// allSolves finds a player's solves by their keys, without reading anyone else's.
func (c *Client) allSolves(ctx context.Context, player string) ([]solveEntry, error) {
	byID, err := c.findSolves(ctx, outbox.Filter{KeyPrefix: idKey(player, "")})
	if err != nil {
		return nil, err
	}
	byDate, err := c.findSolves(ctx, outbox.Filter{KeyPrefix: dateKey(player, puzzle.Date{})})
	return append(byID, byDate...), err
}

// findSolves reads the solves among the latest results of the keys that filter picks.
func (c *Client) findSolves(ctx context.Context, filter outbox.Filter) ([]solveEntry, error) {
	filter.States = outbox.SelectLatest
	var solves []solveEntry
	for entry, err := range c.queue.Entries(ctx, filter) {
		if err != nil {
			return nil, err
		}
		result := entry.Payload
		if !entry.Readable || result.CompletionType == Unsolved {
			continue
		}
		solve := Solve{Date: result.PublishedOn, Completion: result.CompletionType, ElapsedMs: result.ElapsedMs}
		solves = append(solves, solveEntry{Solve: solve, key: entry.Key, id: entry.ID})
	}
	return solves, nil
}

func recordOf(solves []solveEntry) Record {
	var record Record
	for _, solve := range latestOfEachDay(solves) {
		record.add(solve.Date)
	}
	for _, solve := range solves {
		isBest := record.BestMs == 0 || solve.ElapsedMs < record.BestMs
		if solve.Completion == Clean && isBest {
			record.BestMs = solve.ElapsedMs
		}
	}
	return record
}

// latestOfEachDay is needed since a day has two keys once Crosshare has given it another id.
func latestOfEachDay(solves []solveEntry) []Solve {
	slices.SortFunc(solves, func(a, b solveEntry) int { return cmp.Compare(a.id, b.id) })
	byDay := map[puzzle.Date]Solve{}
	for _, solve := range solves {
		byDay[solve.Date] = solve.Solve
	}
	return slices.SortedFunc(maps.Values(byDay), func(a, b Solve) int { return a.Date.Compare(b.Date) })
}
