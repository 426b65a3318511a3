package miniwatch

import "time"

// Freshness says how far to trust an answer that came from a store.
type Freshness struct {
	// Stale marks an answer that should have been fetched again, and was not.
	Stale     bool      `json:"stale"`
	FetchedAt time.Time `json:"fetchedAt,omitzero"`
	// Error is why a stale answer could not be refreshed. It is nil if we did not try.
	Error *Problem `json:"error,omitempty"`
}
