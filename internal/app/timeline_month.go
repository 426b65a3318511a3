package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
)

// runsPerPage is how many runs a [RunMonth] has at most.
const runsPerPage = 100

// RunMonthQuery picks a page of a month of runs.
type RunMonthQuery struct {
	// Watch and Month are as typed. They default to this process's first watch, and this month.
	Watch, Month string
	// Skip is how many of the month's latest runs to pass over.
	Skip int
}

// RunMonth is a month of one watch's history.
type RunMonth struct {
	Timeline Timeline
	Service  string
	Month    scraper.Month
	// Incidents are those that have a run in the month.
	Incidents Incidents
	// Runs are the latest first.
	Runs []RunLine
	// NextSkip picks the page of older runs. It is 0 if there is none.
	NextSkip int
}

// RunLine is a run in a list.
type RunLine struct {
	canary.Run
	Headline string
}

// Month returns a page of a month of runs.
func (r *Runs) Month(ctx context.Context, query RunMonthQuery) (RunMonth, error) {
	now := r.watches.config.Now()
	watched := find(r.watches.all, cmp.Or(query.Watch, r.watches.selected[0].Name()))
	if watched == nil {
		return RunMonth{}, unknownWatch(query.Watch)
	}
	month, err := timelineMonth(query.Month, now)
	if err != nil {
		return RunMonth{}, err
	}
	runs, err := r.outline(ctx, watched.Name())
	if err != nil {
		return RunMonth{}, err
	}

	page := RunMonth{
		Timeline: runs.timeline(watched.Name(), now),
		Service:  r.serviceOf(ctx, watched.Name()),
		Month:    month,
	}
	elsewhere := func(s stretch) bool { return len(runs[s.first:s.end].in(month)) == 0 }
	page.Incidents, err = r.incidents(ctx, runs, slices.DeleteFunc(runs.stretches(), elsewhere))
	if err != nil {
		return RunMonth{}, err
	}
	page.Runs, page.NextSkip, err = r.pageOf(ctx, runs.in(month), query.Skip)
	return page, err
}

// timelineMonth reads a typed month, which must be on the timeline.
func timelineMonth(typed string, now time.Time) (scraper.Month, error) {
	last := monthOf(now)
	if typed == "" {
		return last, nil
	}
	month, err := scraper.ParseMonth(typed)
	if err != nil {
		return scraper.Month{}, err
	}
	first := last.Add(1 - timelineMonths)
	if month.Compare(first) < 0 || month.Compare(last) > 0 {
		return scraper.Month{}, fail.New(miniwatch.NotFound, "runs are kept from %s to %s", first, last)
	}
	return month, nil
}

func (o outline) in(month scraper.Month) outline {
	var runs outline
	for _, run := range o {
		if monthOf(run.StartedAt) == month {
			runs = append(runs, run)
		}
	}
	return runs
}

func (r *Runs) pageOf(ctx context.Context, runs outline, skip int) (lines []RunLine, nextSkip int, err error) {
	end := max(len(runs)-skip, 0)
	start := max(end-runsPerPage, 0)
	for _, each := range slices.Backward(runs[start:end]) {
		run, err := r.byID(ctx, each.ID)
		if err != nil {
			return nil, 0, err
		}
		lines = append(lines, RunLine{Run: run, Headline: r.Headline(run)})
	}
	if start == 0 {
		return lines, 0, nil
	}
	return lines, skip + runsPerPage, nil
}
