package app

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

const (
	// timelineMonths covers the year that is kept: this month so far, and the twelve before it.
	timelineMonths = 13
	// maxIncidents bounds one list of incidents, each of which costs a query.
	maxIncidents = 50
)

// Timeline is a year of one watch's runs.
type Timeline struct {
	Watch string
	// Months are in order, and end with this one.
	Months []TimelineMonth
}

// TimelineMonth is a month of a [Timeline].
type TimelineMonth struct {
	Month scraper.Month
	// Days has the worst status of each day's runs, or "" for a day with none.
	Days      []canary.Status
	Runs      int
	NotPassed int
}

// Incident lasts from a confirmed failure to the next pass.
type Incident struct {
	Start time.Time
	// End is zero while it lasts.
	End time.Time
	// Worst is its first run with its worst status, and Headline says who was hurt then.
	Worst    canary.Run
	Headline string
}

// Length is how long the incident lasted, or has lasted by now.
func (i Incident) Length(now time.Time) time.Duration {
	end := i.End
	if end.IsZero() {
		end = now
	}
	return max(end.Sub(i.Start), 0) // the clock may have been set back meanwhile
}

// Cause says what went wrong: what the app met, or else the first stage that did not pass.
func (i Incident) Cause() string {
	if app := i.Worst.App; app != nil && len(app.Features) > 0 {
		firstCause, _, _ := strings.Cut(app.Detail, "\n")
		return text.Line(firstCause)
	}
	for _, stage := range i.Worst.Stages {
		if stage.Kind != "" {
			withoutRequest, _, _ := strings.Cut(stage.Detail, " (GET ")
			return text.Line(withoutRequest)
		}
	}
	return ""
}

// Incidents are the latest first.
type Incidents struct {
	List []Incident
	// Omitted counts the older ones that List has no room for.
	Omitted int
}

// outline is all of a watch's runs, as they were recorded, without their details.
type outline []canary.Brief

func (r *Runs) outline(ctx context.Context, watch string) (outline, error) {
	history, err := r.history.Get(ctx)
	if err != nil {
		return nil, err
	}
	return history.Outline(ctx, watch)
}

func monthOf(t time.Time) scraper.Month { return scraper.MonthOf(puzzle.DateOf(t)) }

// timeline leaves out runs that are dated ahead of now, which a wrong clock made.
func (o outline) timeline(watch string, now time.Time) Timeline {
	months := make([]TimelineMonth, timelineMonths)
	byMonth := map[scraper.Month]*TimelineMonth{}
	for i := range months {
		month := monthOf(now).Add(i + 1 - timelineMonths)
		months[i] = TimelineMonth{Month: month, Days: make([]canary.Status, month.Last().Day)}
		byMonth[month] = &months[i]
	}
	for _, run := range o {
		month := byMonth[monthOf(run.StartedAt)]
		if month != nil && !clock.Ahead(run.StartedAt, now) {
			month.add(run)
		}
	}
	return Timeline{Watch: watch, Months: months}
}

func (m *TimelineMonth) add(run canary.Brief) {
	m.Runs++
	if run.Status != canary.Pass {
		m.NotPassed++
	}
	status := run.Status
	if run.Unconfirmed {
		status = canary.Degraded // one missed answer is not yet a failure
	}
	day := run.StartedAt.UTC().Day() - 1
	if isWorse(status, m.Days[day]) {
		m.Days[day] = status
	}
}

var statusesBestFirst = []canary.Status{canary.Pass, canary.Degraded, canary.Fail}

// isWorse takes any status to be worse than none.
func isWorse(status, than canary.Status) bool {
	return slices.Index(statusesBestFirst, status) > slices.Index(statusesBestFirst, than)
}

// stretch is an incident as positions in an outline.
type stretch struct {
	first, worst int
	// end is the pass that ended it, or the outline's length while it lasts.
	end int
}

// stretches returns the incidents, oldest first.
func (o outline) stretches() []stretch {
	var found []stretch
	for i := 0; i < len(o); i++ {
		if o[i].Status == canary.Pass || o[i].Unconfirmed {
			continue
		}
		incident := o.stretchFrom(i)
		found = append(found, incident)
		i = incident.end
	}
	return found
}

func (o outline) stretchFrom(first int) stretch {
	s := stretch{first: first, worst: first, end: first}
	for s.end < len(o) && o[s.end].Status != canary.Pass {
		run := o[s.end]
		if !run.Unconfirmed && isWorse(run.Status, o[s.worst].Status) {
			s.worst = s.end
		}
		s.end++
	}
	return s
}

// incidents reads the details of the latest of stretches.
func (r *Runs) incidents(ctx context.Context, runs outline, stretches []stretch) (Incidents, error) {
	incidents := Incidents{Omitted: max(len(stretches)-maxIncidents, 0)}
	for _, each := range slices.Backward(stretches[incidents.Omitted:]) {
		incident, err := r.incident(ctx, runs, each)
		if err != nil {
			return Incidents{}, err
		}
		incidents.List = append(incidents.List, incident)
	}
	return incidents, nil
}

func (r *Runs) incident(ctx context.Context, runs outline, s stretch) (Incident, error) {
	worst, err := r.byID(ctx, runs[s.worst].ID)
	if err != nil {
		return Incident{}, err
	}
	incident := Incident{Start: runs[s.first].StartedAt, Worst: worst, Headline: r.Headline(worst)}
	if s.end < len(runs) {
		incident.End = runs[s.end].StartedAt
	}
	return incident, nil
}

func (r *Runs) byID(ctx context.Context, id string) (canary.Run, error) {
	history, err := r.history.Get(ctx)
	if err != nil {
		return canary.Run{}, err
	}
	return history.Find(ctx, id)
}
