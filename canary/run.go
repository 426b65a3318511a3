package canary

import "time"

// Trigger is why a check ran.
type Trigger string

// The triggers.
const (
	// Scheduled includes the first run, and the one that catches up after downtime.
	Scheduled Trigger = "scheduled"
	// Manual is a check that a person or a workflow asked for.
	Manual Trigger = "manual"
	// Extra follows a failure, a step back of the clock, or something new that a download met.
	Extra Trigger = "extra"
	// Confirm follows an unconfirmed run.
	Confirm Trigger = "confirm"
)

// Run is a check that was made.
type Run struct {
	ID string `json:"id"`
	// Watch is the Name of the [Monitor] that made it.
	Watch     string    `json:"watch"`
	Trigger   Trigger   `json:"trigger"`
	StartedAt time.Time `json:"startedAt"`
	Verdict
	// Suspects are changes to the service that may have caused a failure.
	Suspects []Suspect `json:"suspects,omitempty"`
	// Issue is where the run was reported, if [History.LinkIssue] has said so.
	Issue *Issue `json:"issue,omitempty"`
	// Unconfirmed marks a first "unreachable", which is not reported unless it lasts.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Quiet marks a run that is worth reporting only if its diagnosis is new.
	Quiet bool `json:"quiet,omitempty"`
}

// Suspect is a commit to the watched service's source.
type Suspect struct {
	SHA     string    `json:"sha"`
	Subject string    `json:"subject"`
	URL     string    `json:"url"`
	Date    time.Time `json:"date"`
}

// Issue is an issue in a tracker.
type Issue struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
}

// outcome is how a run counts in a watch's history.
type outcome string

const (
	passed      outcome = "pass"
	failing     outcome = "failing"
	unconfirmed outcome = "unconfirmed"
)

func (r Run) outcome() outcome {
	switch {
	case r.Status == Pass:
		return passed
	case r.Unconfirmed:
		return unconfirmed
	default:
		return failing
	}
}

// State is what a watch's past runs say of the present. Its fields are zero for
// what has not happened. Only Last can have a time that came from a wrong clock.
type State struct {
	Last          Run       `json:"last,omitzero"`
	LastScheduled time.Time `json:"lastScheduledAt,omitzero"`
	LastPass      time.Time `json:"lastPassAt,omitzero"`
	FailingSince  time.Time `json:"failingSince,omitzero"`
}
