package canary

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const (
	// maxChanges keeps a report to the few lines that matter.
	maxChanges = 8
	// maxFact is the most characters that one side of a change has.
	maxFact = 200
)

// kindOfStatus classes an answer whose status is not 200.
func kindOfStatus(status int) miniwatch.Kind {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return miniwatch.Refused
	case http.StatusNotFound, http.StatusGone:
		return miniwatch.NotFound
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return miniwatch.Unreachable
	}
	if status >= http.StatusInternalServerError {
		return miniwatch.Unreachable
	}
	return miniwatch.Markup
}

// checkReplayable returns an error unless recording may be one of that watch.
func checkReplayable(recording *evidence.Recording, watch string) error {
	if recording == nil {
		return fail.Usage("there is no recording to replay")
	}
	if recording.Watch != "" && recording.Watch != watch {
		return fail.Usage("the recording is of the watch %.40q, and not of %s; choose it with --watch",
			recording.Watch, watch)
	}
	return nil
}

// answers is what one kind of request got in one check.
type answers struct {
	// statuses has each status that was met, redirects included.
	statuses []int
	// whole has each whole answer whose status was 200.
	whole []evidence.Exchange
}

// answersTo gathers what came of the paths that begin with prefix. It leaves out
// the errors that isExcused, such as the 404 of a month that has only just begun.
func answersTo(recording *evidence.Recording, prefix string, isExcused func(address string) bool) answers {
	var found answers
	if recording == nil {
		return found
	}
	var seen []string
	for _, first := range recording.Exchanges {
		if !strings.HasPrefix(first.URL, recording.Site+prefix) || slices.Contains(seen, first.URL) {
			continue
		}
		for _, exchange := range recording.Follow(first.URL) {
			seen = append(seen, exchange.URL)
			isError := exchange.Status >= http.StatusBadRequest
			if exchange.Failure != "" || isError && isExcused(first.URL) {
				continue
			}
			found.statuses = append(found.statuses, exchange.Status)
			if exchange.Status == http.StatusOK {
				found.whole = append(found.whole, exchange)
			}
		}
	}
	return found
}

// always excuses every error in a baseline, since its check passed.
func always(string) bool { return true }

func never(string) bool { return false }

// fact is something that is true of each response of one kind, such as its media type.
type fact struct {
	name string
	// usual is the fact as we know it, for when there is no baseline.
	usual string
	of    func(evidence.Exchange) string
}

// mediaType is the fact of the Content-Type, without its parameters.
func mediaType(usual string) fact {
	return fact{name: "content type", usual: usual, of: func(exchange evidence.Exchange) string {
		name, _, _ := strings.Cut(exchange.Header.Get("Content-Type"), ";")
		return strings.ToLower(strings.TrimSpace(name))
	}}
}

// factChanges compares the statuses, and then each fact, of one kind of response.
func factChanges(subject string, was, now answers, facts ...fact) []evidence.Change {
	usualStatuses := slices.Concat([]int{http.StatusOK}, was.statuses)
	changes := newValues(subject+": status", statusNames(usualStatuses), statusNames(now.statuses))
	for _, fact := range facts {
		before := fact.values(was)
		if len(before) == 0 {
			before = []string{fact.usual}
		}
		changes = append(changes, newValues(subject+": "+fact.name, before, fact.values(now))...)
	}
	return changes
}

func statusNames(statuses []int) []string {
	var names []string
	for _, status := range statuses {
		names = append(names, strconv.Itoa(status))
	}
	return names
}

// values leaves out the responses of which the fact says nothing.
func (f fact) values(found answers) []string {
	var values []string
	for _, exchange := range found.whole {
		if value := f.of(exchange); value != "" {
			values = append(values, value)
		}
	}
	return values
}

// newValues returns a change if now has a value that was does not.
func newValues(where string, was, now []string) []evidence.Change {
	fresh := slices.DeleteFunc(now, func(value string) bool { return slices.Contains(was, value) })
	if len(fresh) == 0 {
		return nil
	}
	return []evidence.Change{{Where: where, Was: listValues(was), Now: listValues(fresh)}}
}

func listValues(values []string) string {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	return text.Clip(text.Line(strings.Join(distinct, " or ")), maxFact)
}

// fewChanges keeps the first few distinct changes.
func fewChanges(all []evidence.Change) []evidence.Change {
	var few []evidence.Change
	for _, change := range all {
		if len(few) < maxChanges && !slices.Contains(few, change) {
			few = append(few, change)
		}
	}
	return few
}

// shippedShape reads one of the shapes that are built in.
func shippedShape(description string) func() *evidence.Shape {
	return sync.OnceValue(func() *evidence.Shape {
		shape, err := evidence.ParseShape(description)
		if err != nil {
			panic(err)
		}
		return shape
	})
}
