package canary

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/miniwatch/miniwatch/scraper"
)

// DefaultSchedule is Mondays at 06:17 UTC.
const DefaultSchedule = "17 6 * * 1"

const (
	confirmAfter = 3 * time.Minute
	day          = 24 * time.Hour
)

// extraChecks are counted from the first failure. Daily ones follow.
var extraChecks = []time.Duration{15 * time.Minute, time.Hour, 6 * time.Hour}

// Schedule is when checks run.
type Schedule struct {
	spec string
	cron cron.Schedule
}

// ParseSchedule reads five cron fields, in UTC whatever the local zone, or a
// descriptor such as "@daily" or "@every 2h".
func ParseSchedule(spec string) (Schedule, error) {
	spec = strings.TrimSpace(spec)
	if strings.Contains(spec, "TZ=") {
		return Schedule{}, fmt.Errorf("the schedule %q names a time zone; write it in UTC", spec)
	}
	parsed, err := cron.ParseStandard("CRON_TZ=UTC " + spec)
	if err != nil {
		return Schedule{}, fmt.Errorf("the schedule %q: %w; write one such as %q or \"@every 12h\"", spec, err, DefaultSchedule)
	}
	if parsed.Next(time.Now()).IsZero() {
		return Schedule{}, fmt.Errorf("the schedule %q never fires; check its day and month", spec)
	}
	return Schedule{spec, parsed}, nil
}

func (s Schedule) String() string { return s.spec }

// After returns the first slot after t.
func (s Schedule) After(t time.Time) time.Time { return s.cron.Next(t).UTC() }

// Next returns when the next check is due, and why. However many slots were
// missed, that is one check.
func (s Schedule) Next(state State, now time.Time) (time.Time, Trigger) {
	slot := s.After(state.LastScheduled)
	// A small step back of the clock must not repeat a run, and a large one must not stop them.
	jumpedBack := state.LastScheduled.Sub(now) > min(s.After(slot).Sub(slot), day)
	if state.LastScheduled.IsZero() || jumpedBack || !slot.After(now) {
		return now, Scheduled
	}
	if at, trigger := state.recheck(); trigger != "" && at.Before(slot) {
		return at, trigger
	}
	return slot, Scheduled
}

func (s State) recheck() (time.Time, Trigger) {
	switch {
	case s.Last.Unconfirmed:
		return s.Last.StartedAt.Add(confirmAfter), Confirm
	case s.FailingSince.IsZero() || s.Last.wasRefused():
		return time.Time{}, ""
	}
	elapsed := s.Last.StartedAt.Sub(s.FailingSince)
	for _, offset := range extraChecks {
		if elapsed < offset {
			return s.FailingSince.Add(offset), Extra
		}
	}
	return s.FailingSince.Add(elapsed.Truncate(day) + day), Extra
}

func (v Verdict) wasRefused() bool {
	return slices.ContainsFunc(v.Stages, func(s Stage) bool { return s.Kind == scraper.Refused })
}
