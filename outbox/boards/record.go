package boards

import (
	"slices"

	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Record sums up the results that a player has submitted, delivered or not. Of
// a puzzle's results only the latest counts.
type Record struct {
	// Runs are the days solved, in order.
	Runs []Run `json:"runs"`
	// BestMs is the fastest clean solve, or 0.
	BestMs int64 `json:"bestMs"`
}

// Run is days in a row.
type Run struct {
	First puzzle.Date `json:"first"`
	Days  int         `json:"days"`
}

// next returns the day after the run.
func (r Run) next() puzzle.Date { return r.First.AddDays(r.Days) }

// compare places the run before, around or after date.
func (r Run) compare(date puzzle.Date) int {
	switch {
	case r.First.After(date):
		return 1
	case r.next().After(date):
		return 0
	default:
		return -1
	}
}

// Solves returns how many days are solved.
func (r Record) Solves() int {
	days := 0
	for _, run := range r.Runs {
		days += run.Days
	}
	return days
}

// Solved reports whether the mini of date is solved.
func (r Record) Solved(date puzzle.Date) bool {
	_, found := slices.BinarySearchFunc(r.Runs, date, Run.compare)
	return found
}

// Streaks returns the current and the best number of minis solved in a row. A
// day with no mini does not break a streak, and nor does today. A day after
// today, which only a wrong clock can have solved, does not count. noMini may be nil.
func (r Record) Streaks(today puzzle.Date, noMini func(puzzle.Date) bool) (current, best int) {
	var dayAfter puzzle.Date
	for _, run := range r.runsThrough(today) {
		if current > 0 && missesMini(dayAfter, run.First, noMini) {
			current = 0
		}
		current += run.Days
		best = max(best, current)
		dayAfter = run.next()
	}
	if current > 0 && missesMini(dayAfter, today, noMini) {
		current = 0
	}
	return current, best
}

// missesMini reports whether there was a mini from the day first up to, but not on, the day end.
func missesMini(first, end puzzle.Date, noMini func(puzzle.Date) bool) bool {
	for day := first; end.After(day); day = day.AddDays(1) {
		if noMini == nil || !noMini(day) {
			return true
		}
	}
	return false
}

func (r Record) runsThrough(today puzzle.Date) []Run {
	i, isInRun := slices.BinarySearchFunc(r.Runs, today, Run.compare)
	runs := slices.Clone(r.Runs[:i])
	if isInRun {
		runs = append(runs, runUntil(r.Runs[i].First, today.AddDays(1)))
	}
	return runs
}

// runUntil returns the run from the day first up to, but not on, the day end.
func runUntil(first, end puzzle.Date) Run {
	const secondsPerDay = 24 * 60 * 60
	seconds := end.Start().Unix() - first.Start().Unix()
	return Run{First: first, Days: int(seconds / secondsPerDay)}
}

// add marks date as solved, and joins the runs that it touches.
func (r *Record) add(date puzzle.Date) {
	i, isSolved := slices.BinarySearchFunc(r.Runs, date, Run.compare)
	if isSolved {
		return
	}
	r.Runs = slices.Insert(r.Runs, i, Run{First: date, Days: 1})
	r.joinWithNext(i)
	r.joinWithNext(i - 1)
}

func (r *Record) joinWithNext(i int) {
	hasNext := i >= 0 && i+1 < len(r.Runs)
	if hasNext && r.Runs[i].next() == r.Runs[i+1].First {
		r.Runs[i].Days += r.Runs[i+1].Days
		r.Runs = slices.Delete(r.Runs, i+1, i+2)
	}
}

// remove marks date as not solved, and splits its run.
func (r *Record) remove(date puzzle.Date) {
	i, isSolved := slices.BinarySearchFunc(r.Runs, date, Run.compare)
	if !isSolved {
		return
	}
	run := r.Runs[i]
	parts := []Run{runUntil(run.First, date), runUntil(date.AddDays(1), run.next())}
	parts = slices.DeleteFunc(parts, func(part Run) bool { return part.Days == 0 })
	r.Runs = slices.Replace(r.Runs, i, i+1, parts...)
}
