package app

import (
	"context"

	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

// The database files, as [Status.Unreadable] names them.
const (
	ArchiveStore = "archive.db"
	OutboxStore  = "outbox.db"
	HistoryStore = "canary.db"
	StateStore   = "state.db"
	BoardsStore  = "boards.db"
)

// Stores lists the database files.
var Stores = []string{ArchiveStore, OutboxStore, HistoryStore, StateStore, BoardsStore}

// KnownStatus is a [Status] whose parts are nil, and null in JSON, where their
// store cannot be read. Nobody can then take its zeros for figures.
type KnownStatus struct {
	Status
	Watches      []KnownWatch     `json:"watches"`
	Canary       KnownWatch       `json:"canary"`
	Alerts       *outbox.Stats    `json:"alerts"`
	Archive      *archive.Summary `json:"archive"`
	Outbox       *OutboxStatus    `json:"outbox"`
	Solver       *Solver          `json:"solver"`
	Housekeeping *Housekeeping    `json:"housekeeping"`
}

// KnownWatch is a watch in a [KnownStatus].
type KnownWatch struct {
	watch.Status
	Alerts *outbox.Stats `json:"alerts"`
}

// AlertQueue names the queue that Alerts counts.
func (w KnownWatch) AlertQueue() string { return alertQueues[w.Watch] }

// ReadKnown is [StatusReader.Read], without the parts that could not be read.
func (r *StatusReader) ReadKnown(ctx context.Context, player string) (KnownStatus, error) {
	status, err := r.Read(ctx, player)
	if err != nil {
		return KnownStatus{}, err
	}
	return knownOf(status), nil
}

func knownOf(status Status) KnownStatus {
	known := KnownStatus{Status: status, Canary: knownWatchOf(status, status.Canary)}
	for _, watched := range status.Watches {
		known.Watches = append(known.Watches, knownWatchOf(status, watched))
	}
	if status.CanRead(ArchiveStore) {
		known.Archive = &status.Archive
	}
	if status.CanRead(OutboxStore) {
		known.Alerts = &status.Alerts
		known.Outbox = &status.Outbox
		known.Solver = &status.Solver
	}
	if status.CanRead(StateStore) {
		known.Housekeeping = &status.Housekeeping
	}
	return known
}

func knownWatchOf(status Status, watched watch.Status) KnownWatch {
	known := KnownWatch{Status: watched}
	if status.CanRead(OutboxStore) {
		known.Alerts = &watched.Alerts
	}
	if watched.Health == watch.Unknown && !status.CanRead(HistoryStore) {
		known.Headline = "The " + watched.Service + " canary's past runs cannot be read"
	}
	return known
}
