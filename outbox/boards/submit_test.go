package boards_test

import (
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func TestEligibility(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.registry[tuesday.AddDays(-1)] = "monday"
		for rule, spoil := range map[string]func(*boards.Result){
			"sourceId must be":          func(r *boards.Result) { r.SourceID = "local_import" },
			"1 to 120 characters":       func(r *boards.Result) { r.SourcePuzzleID = strings.Repeat("🐝", 61) },
			"at least 3 seconds":        func(r *boards.Result) { r.ElapsedMs = 2999 },
			"in milliseconds":           func(r *boards.Result) { r.ElapsedMs = int64(91 * time.Second) },
			"completionType":            func(r *boards.Result) { r.CompletionType = "perfect" },
			"Monday-to-Sunday":          func(r *boards.Result) { r.CompletedAt = Time("2026-12-20T19:00:00-05:00") },
			"for 2026-12-14 is monday,": func(r *boards.Result) { r.PublishedOn = tuesday.AddDays(-1) },
			"publishedOn is needed":     func(r *boards.Result) { r.PublishedOn = puzzle.Date{} },
		} {
			bad := solve("two")
			spoil(&bad)
			for _, err := range []error{
				errorOf(w.Submit(t.Context(), "ann", solve("one"), bad)),
				errorOf(w.SubmitAll(t.Context(), "ann", sequence(solve("one"), bad))),
			} {
				Fails(t, err, rule)
				broken, _ := errors.AsType[*boards.IneligibleError](err)
				Equal(t, "index", broken.Index, 1)
			}
		}
		Equal(t, "entries", w.flush(), "")

		early := solve("monday") // as the app stores it east of UTC
		early.PublishedOn = tuesday.AddDays(-3)
		early.CompletedAt = Time("2026-12-21T08:59:00+09:00")
		Equal(t, "date", Must(w.Submit(t.Context(), "ann", early))[0].Payload.PublishedOn, tuesday.AddDays(-1))
	})
}

func sequence(results ...boards.Result) iter.Seq2[boards.Result, error] {
	return func(yield func(boards.Result, error) bool) {
		for _, result := range results {
			if !yield(result, nil) {
				return
			}
		}
	}
}

func TestDateAloneWaitsForItsID(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.submit("ann", solve(""))
		w.submit("bob", solve(""))
		time.Sleep(time.Minute)
		w.submit("ann", solve("today"))
		Equal(t, "states", w.flush(), "held:awaiting_id held:awaiting_id delivered")
		Equal(t, "unknown dates", Must(w.Resolve(t.Context())), []puzzle.Date{tuesday})

		w.registry[tuesday] = "today"
		Equal(t, "states", w.flush(), "superseded delivered delivered")
		Equal(t, "ann's", w.server.Results("ann")["today"].CompletedAt, time.Now().UTC())
	})
}

// expiredRegistry is a [boards.LiveRegistry] whose listing has expired, until it is revalidated.
type expiredRegistry struct {
	registry
	// site is what Crosshare lists now, or nil if it does not answer.
	site      registry
	isCurrent bool
	asked     int
}

func (r *expiredRegistry) MayBeOutOfDate(context.Context, puzzle.Date) (bool, error) {
	return !r.isCurrent, nil
}

func (r *expiredRegistry) Revalidate(ctx context.Context, _ puzzle.Date) error {
	r.asked++
	if r.site == nil {
		<-ctx.Done()
		return ctx.Err()
	}
	r.registry = r.site
	r.isCurrent = true
	return nil
}

// expire gives the client a registry that has "old" on Tuesday, while Crosshare lists site.
func (w *world) expire(site registry) *expiredRegistry {
	expired := &expiredRegistry{registry: registry{tuesday: "old"}, site: site}
	w.config.Registry = expired
	w.restart()
	return expired
}

func (w *world) idsOnServer(player string) []string {
	return slices.Sorted(maps.Keys(w.server.Results(player)))
}

func TestResultGivenByDateFollowsACorrection(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var sent strings.Builder
		network := w.config.Transport
		w.config.Transport = httpx.Transport(func(req *http.Request) (*http.Response, error) {
			Must(io.Copy(&sent, Must(req.GetBody())))
			return network.RoundTrip(req)
		})
		expired := w.expire(registry{tuesday: "new"})
		w.submit("ann", solve(""))
		w.submit("bob", solve("old"))
		Equal(t, "asked in submitting", expired.asked, 0)

		Equal(t, "states", w.flush(), "delivered delivered")
		Equal(t, "given by date", w.idsOnServer("ann"), []string{"new"})
		Equal(t, "given by id", w.idsOnServer("bob"), []string{"old"})
		Contains(t, sent.String(), `"puzzleTitle":"Title of new"`)
		Equal(t, "our own field is sent", strings.Contains(sent.String(), "idFromDate"), false)
	})
}

func TestResultGivenByDateWaitsWhenItsMiniMovesAway(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		expired := w.expire(registry{})
		w.submit("ann", solve(""))
		Equal(t, "states", w.flush(), "held:awaiting_id")
		Equal(t, "requests", w.requests(), 0)

		expired.site[tuesday] = "new"
		Equal(t, "states", w.flush(), "delivered")
		Equal(t, "ids", w.idsOnServer("ann"), []string{"new"})
		Equal(t, "title", w.entries()[0].Payload.PuzzleTitle, "Title of new")
	})
}

func TestCrosshareOutageDelaysDeliveryOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		expired := w.expire(nil)
		w.submit("ann", solve(""))
		w.submit("bob", solve(""))
		Equal(t, "states", w.flush(), "delivered delivered")
		Equal(t, "ids", w.idsOnServer("ann"), []string{"old"})
		Equal(t, "asked", expired.asked, 1)
	})
}

func TestExpiredListingRefusesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		expired := w.expire(nil)
		Equal(t, "another id", Must(w.Submit(t.Context(), "ann", solve("new")))[0].Payload.SourcePuzzleID, "new")

		for _, listedOn := range []puzzle.Date{tuesday.AddDays(-20), tuesday.AddDays(-1), tuesday.AddDays(20)} {
			expired.registry = registry{listedOn: "moved"}
			Equal(t, "a moved mini", Must(w.Submit(t.Context(), "ann", solve("moved")))[0].Payload.PublishedOn, tuesday)
		}

		expired.registry = registry{tuesday: "early"}
		early := solve("early")
		early.PublishedOn = tuesday.AddDays(-2)
		Equal(t, "the app's early date", Must(w.Submit(t.Context(), "ann", early))[0].Payload.PublishedOn, tuesday)
	})
}

func TestCheckEntry(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.submit("ann", solve("one"), solve(""))
		for _, entry := range w.entries() {
			result := entry.Payload
			OK(t, result.CheckEntry(entry.Key, "ann", entry.At))
			OK(t, result.CheckEntry(entry.Key, "ann", time.Time{}))
			Fails(t, result.CheckEntry(entry.Key, "bob", entry.At), "key")
			Fails(t, result.CheckEntry(entry.Key, "../ann", entry.At), "cannot name a player")
			Fails(t, result.CheckEntry(entry.Key, "ann", entry.At.Add(time.Second)), "time")
			result.ElapsedMs = 1000
			Fails(t, result.CheckEntry(entry.Key, "ann", entry.At), "at least 3 seconds")
		}
	})
}
