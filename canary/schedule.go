package canary

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// DefaultSchedule is Mondays at 06:17 UTC.
const DefaultSchedule = "17 6 * * 1"

const (
	confirmAfter = 3 * time.Minute
	day          = 24 * time.Hour
)

// extraChecks are counted from the first failure. Daily ones follow.
var extraChecks = []time.Duration{15 * time.Minute, time.Hour, 6 * time.Hour}

// Schedule is when checks run. The zero Schedule is [DefaultSchedule].
type Schedule struct {
	spec  string
	slots cron.Schedule
}

var defaultSchedule = sync.OnceValue(func() Schedule {
	schedule, _ := ParseSchedule(DefaultSchedule) // it is a constant that parses
	return schedule
})

func (s Schedule) orDefault() Schedule {
	if s.slots == nil {
		return defaultSchedule()
	}
	return s
}

// ParseSchedule reads five cron fields, in UTC whatever the local zone, or a
// descriptor such as "@daily" or "@every 2h".
func ParseSchedule(spec string) (Schedule, error) {
	spec = strings.TrimSpace(spec)
	if strings.Contains(spec, "TZ=") {
		return Schedule{}, fail.Usage("the schedule %q names a time zone; write it in UTC", spec)
	}
	slots, err := cron.ParseStandard("CRON_TZ=UTC " + sundayAsZero(spec))
	if err != nil {
		return Schedule{}, fail.Usage(`the schedule %q: %w; write one such as %q or "@every 12h"`,
			spec, err, DefaultSchedule)
	}
	if hasNoGap(spec) {
		return Schedule{}, fail.Usage(`the schedule %q leaves no gap between checks; try "@every 12h"`, spec)
	}
	if slots.Next(time.Now()).IsZero() {
		return Schedule{}, fail.Usage("the schedule %q never fires; check its day and month", spec)
	}
	return Schedule{spec: spec, slots: slots}, nil
}

// hasNoGap finds an "@every" of under a second, which the cron library would round up to one.
func hasNoGap(spec string) bool {
	gap, err := time.ParseDuration(strings.TrimPrefix(spec, "@every "))
	return err == nil && gap < time.Second
}

// endsInSeven matches "7", "5-7" and "1-7/2".
var endsInSeven = regexp.MustCompile(`^(?:([0-7])-)?7(?:/([1-7]))?$`)

// sundayAsZero rewrites weekday 7, which most crons take for Sunday and the library refuses.
func sundayAsZero(spec string) string {
	const weekdayField = 4
	fields := strings.Fields(spec)
	if len(fields) != weekdayField+1 {
		return spec
	}
	var weekdays []string
	for item := range strings.SplitSeq(fields[weekdayField], ",") {
		match := endsInSeven.FindStringSubmatch(item)
		if match == nil {
			weekdays = append(weekdays, item)
			continue
		}
		for weekday := numberOr(match[1], 7); weekday <= 7; weekday += numberOr(match[2], 1) {
			weekdays = append(weekdays, strconv.Itoa(weekday%7))
		}
	}
	fields[weekdayField] = strings.Join(weekdays, ",")
	return strings.Join(fields, " ")
}

func numberOr(digits string, fallback int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return fallback
}

// String returns the schedule as it was written.
func (s Schedule) String() string { return s.orDefault().spec }

// After returns the first slot after t.
func (s Schedule) After(t time.Time) time.Time { return s.orDefault().slots.Next(t).UTC() }

// Next returns when the next check is due, and why. However many slots were
// missed, that is one check.
func (s Schedule) Next(state State, now time.Time) (time.Time, Trigger) {
	slot := s.After(state.LastScheduled)
	if state.LastScheduled.IsZero() || !slot.After(now) {
		return now, Scheduled
	}
	// The clock has stepped back, so nobody knows how old the last verdict is.
	if clock.Ahead(state.Last.StartedAt, now) {
		return now, Extra
	}
	at, trigger := state.recheck()
	if trigger != "" && at.Before(slot) {
		return at, trigger
	}
	return slot, Scheduled
}

// recheck returns when a failure is looked at again. The trigger is "" for never.
func (s State) recheck() (time.Time, Trigger) {
	if s.Last.Unconfirmed {
		return s.Last.StartedAt.Add(confirmAfter), Confirm
	}
	if s.FailingSince.IsZero() || s.Last.wasRefused() {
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

func (r Run) wasRefused() bool {
	return slices.ContainsFunc(r.Stages, func(stage Stage) bool { return stage.Kind == miniwatch.Refused })
}
