package boards

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Submit checks the results and queues them, all or none. It uses no network.
// A result with only a date is held until the registry knows its id.
func (c *Client) Submit(ctx context.Context, player string, results ...Result) ([]outbox.Entry[Result], error) {
	player, err := c.checkPlayer(player)
	if err != nil {
		return nil, err
	}
	messages := make([]outbox.Message[Result], len(results))
	for i, result := range results {
		messages[i], err = c.prepare(ctx, player, i, result)
		if err != nil {
			return nil, err
		}
	}
	return c.queue.Enqueue(ctx, messages...)
}

// SubmitAll is [Client.Submit] for more results than memory should hold, such
// as those of [ScanResults]. It returns their entries' ids, in order.
func (c *Client) SubmitAll(
	ctx context.Context, player string, results iter.Seq2[Result, error],
) (*outbox.IDList, error) {
	player, err := c.checkPlayer(player)
	if err != nil {
		return nil, err
	}
	if results == nil {
		return nil, fail.Usage("boards: the sequence of results is nil")
	}
	return c.queue.EnqueueAll(ctx, func(yield func(outbox.Message[Result], error) bool) {
		index := 0
		for result, err := range results {
			var message outbox.Message[Result]
			if err == nil {
				message, err = c.prepare(ctx, player, index, result)
			}
			if !yield(message, err) {
				return
			}
			index++
		}
	})
}

// prepare checks the result at index of a submission, and returns its message.
func (c *Client) prepare(ctx context.Context, player string, index int, result Result) (outbox.Message[Result], error) {
	result, err := c.admit(ctx, result)
	if broken, ok := errors.AsType[*IneligibleError](err); ok {
		broken.Index = index
	}
	if err != nil {
		return outbox.Message[Result]{}, err
	}
	return messageOf(player, result), nil
}

// Latest returns the entry that a new result for the same puzzle would replace,
// or nil. It reads only the id and the date of result, of which one is enough.
func (c *Client) Latest(ctx context.Context, player string, result Result) (*outbox.Entry[Result], error) {
	player, err := c.checkPlayer(player)
	if err != nil {
		return nil, err
	}
	result, err = c.identify(ctx, result)
	if err != nil {
		return nil, err
	}
	var latest *outbox.Entry[Result]
	// A result that still waits for its id is replaced as soon as it has it.
	for _, key := range []string{keyOf(player, result), dateKey(player, result.PublishedOn)} {
		entries, err := c.queue.List(ctx, outbox.Filter{Key: key, States: outbox.SelectLatest})
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if latest == nil || entry.ID > latest.ID {
				latest = &entry
			}
		}
	}
	return latest, nil
}

func messageOf(player string, r Result) outbox.Message[Result] {
	message := outbox.Message[Result]{Key: keyOf(player, r), Group: player, At: r.CompletedAt, Payload: r}
	if r.SourcePuzzleID == "" {
		message.Wait = awaitID(r)
	}
	return message
}

// dateKeyPrefix starts the key of each result that has no id yet.
const dateKeyPrefix = "date/"

// keyOf names a result as the server does, by player and puzzle id, or by its date while it has no id.
func keyOf(player string, r Result) string {
	if r.SourcePuzzleID == "" {
		return dateKey(player, r.PublishedOn)
	}
	return idKey(player, r.SourcePuzzleID)
}

func idKey(player, id string) string { return "id/" + player + "/" + id }

func dateKey(player string, date puzzle.Date) string {
	return dateKeyPrefix + player + "/" + date.String()
}

// CheckEntry implements [outbox.Checker]: it fails unless [Client.Submit] could have stored r so.
func (r Result) CheckEntry(key, group string, at time.Time) error {
	if _, err := checkFields(r); err != nil {
		return err
	}
	if err := checkWeek(r); err != nil {
		return err
	}
	if !playerPattern.MatchString(group) {
		return fmt.Errorf("%.40q cannot name a player", group)
	}
	if key != keyOf(group, r) {
		return errors.New("its key is not that of its player and puzzle")
	}
	// The queue forgets a time that a wrong clock gave.
	if !at.IsZero() && !at.Equal(r.CompletedAt.Truncate(time.Microsecond)) {
		return errors.New("its time is not that of its completion")
	}
	return nil
}
