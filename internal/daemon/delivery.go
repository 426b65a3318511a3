package daemon

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	// lookupGap is how often Crosshare is asked again for an id that it has not given.
	lookupGap = time.Hour
	// Standings are fetched this often, which also lets "update needed" clear with
	// nothing queued, and sooner after a delivery.
	standingsGap           = 6 * time.Hour
	standingsAfterDelivery = time.Minute
)

// delivery is the job that sends results to Challenge Boards.
type delivery struct {
	*Daemon

	lookedUp   []puzzle.Date
	lookedUpAt time.Time

	deliveredInAll   int
	standingsAt      time.Time
	standingsChanged bool
}

func (d *delivery) step(ctx context.Context) error {
	client, err := d.App.Results.Boards(ctx)
	if err != nil {
		return err
	}
	delivered, err := client.Flush(ctx)
	if err != nil {
		return err
	}
	if delivered > 0 {
		d.log.Info("delivered results", "count", delivered)
	}
	// The count also shows what a command has delivered.
	stats, err := client.Queue().Stats(ctx)
	if err != nil {
		return err
	}
	if delivered > 0 || stats.Delivered != d.deliveredInAll {
		d.standingsChanged = true
	}
	d.deliveredInAll = stats.Delivered
	if err := d.findIDs(ctx, client); err != nil {
		return err
	}
	if d.standingsAreDue() {
		d.refreshStandings(ctx, client)
	}
	return client.Queue().Wait(ctx, d.config.Poll)
}

// findIDs asks Crosshare about the results that have only a date.
func (d *delivery) findIDs(ctx context.Context, client *boards.Client) error {
	dates, err := client.Resolve(ctx)
	if err != nil {
		return err
	}
	isNew := func(date puzzle.Date) bool { return !slices.Contains(d.lookedUp, date) }
	if !slices.ContainsFunc(dates, isNew) && !d.elapsed(lookupGap, d.lookedUpAt) {
		return nil
	}
	d.lookedUp = dates
	d.lookedUpAt = d.App.Now()
	if !d.App.Results.FindIDs(ctx, dates) {
		return nil
	}
	_, err = client.Resolve(ctx)
	return err
}

func (d *delivery) standingsAreDue() bool {
	if d.standingsChanged {
		return d.elapsed(standingsAfterDelivery, d.standingsAt)
	}
	return d.elapsed(standingsGap, d.standingsAt)
}

func (d *delivery) refreshStandings(ctx context.Context, client *boards.Client) {
	d.standingsAt = d.App.Now()
	d.standingsChanged = false
	for _, player := range client.Players() {
		_, err := client.Standings(ctx, player)
		if err != nil && ctx.Err() == nil {
			d.log.Warn("standings were not refreshed", "player", player, "error", err)
		}
		if errors.Is(err, miniwatch.Unreachable) {
			return // the other players would only wait for the same timeout
		}
	}
}
