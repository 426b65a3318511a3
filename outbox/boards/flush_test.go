package boards_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

func softRefusal(reason string) fixtures.Fault {
	return fixtures.Fault{Status: 202, Body: fmt.Sprintf(`{"accepted":false,"reason":%q}`, reason)}
}

// answerCase is an answer to the first of three results: two of ann's, then one of bob's.
type answerCase struct {
	answer fixtures.Fault
	states string
	wait   time.Duration // until all are delivered; 0 if that takes a requeue
}

func rejects(answer fixtures.Fault, reason string) answerCase {
	return answerCase{answer: answer, states: "rejected:" + reason + " delivered delivered"}
}

// holds is a case in which the first count results are held.
func holds(count int, answer fixtures.Fault, reason string, wait time.Duration) answerCase {
	states := strings.Repeat("held:"+reason+" ", count) + strings.Repeat("delivered ", 3-count)
	return answerCase{answer: answer, states: strings.TrimSpace(states), wait: wait}
}

func retries(answer fixtures.Fault) answerCase {
	return answerCase{answer: answer, states: "queued:retrying delivered delivered", wait: 5 * time.Second}
}

var answerCases = map[string]answerCase{
	"accepted":           holds(0, fixtures.Fault{Status: 202, Body: `{"accepted":true}`}, "", time.Second),
	"no board":           holds(2, softRefusal("no_active_source_board"), "no_active_source_board", time.Hour),
	"clock ahead":        holds(1, softRefusal("implausible_completed_at"), "implausible_completed_at", time.Hour),
	"unknown reason":     holds(1, softRefusal("moon_phase"), "moon_phase", 6*time.Hour),
	"unauthorized":       holds(2, fixtures.BoardsError(401, "unauthorized"), "unauthorized", time.Hour),
	"too old":            holds(3, fixtures.BoardsError(426, "client_too_old"), "client_too_old", time.Hour),
	"rate limited":       holds(2, fixtures.BoardsError(429, "rate_limited"), "rate_limited", time.Minute),
	"wrong URL":          holds(3, fixtures.BoardsError(404, "not_found"), "not_found", time.Hour),
	"too fast":           rejects(softRefusal("implausible_elapsed_ms"), "implausible_elapsed_ms"),
	"not a daily mini":   rejects(softRefusal("not_challenge_daily_mini"), "not_challenge_daily_mini"),
	"field code":         rejects(fixtures.BoardsError(400, "published_on"), "published_on"),
	"invalid JSON":       rejects(fixtures.BoardsError(400, "invalid_json"), "invalid_json"),
	"internal error":     retries(fixtures.BoardsError(500, "internal_error")),
	"timeout":            retries(fixtures.Fault{Hang: true}),
	"lost reply":         retries(fixtures.Fault{Drop: true, Landed: true}),
	"redirect":           retries(fixtures.Fault{Status: 307, Header: http.Header{"Location": {"/results"}}}),
	"a proxy's 400":      retries(fixtures.Fault{Status: 400, Body: "<html>"}),
	"202 with no answer": retries(fixtures.Fault{Status: 202, Body: "{}"}),
}

func TestWhatEachAnswerMeans(t *testing.T) {
	t.Parallel()
	for name, tt := range answerCases {
		t.Run(name, func(t *testing.T) { inWorld(t, tt.check) })
	}
}

func (tt answerCase) check(t *testing.T, w *world) {
	w.submit("ann", solve("one"), solve("two"))
	w.submit("bob", solve("one"))
	tt.answer.Times = 1
	w.server.Break(tt.answer)
	Equal(t, "states", w.flush(), tt.states)
	for _, request := range w.server.TakeRequests() {
		Equal(t, "route", request.Path, "/results")
		Contains(t, request.Header.Get("X-Crosscue-Client"), "/0.")
	}
	Equal(t, "states at once", w.flush(), tt.states)
	Equal(t, "requests at once", w.requests(), 0)

	if tt.wait == 0 {
		OK(t, w.Queue().Requeue(t.Context(), 1))
	}
	time.Sleep(tt.wait)
	Equal(t, "states later", w.flush(), "delivered delivered delivered")
}

func TestResultThatLandsLateIsOverwritten(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.server.Break(fixtures.Fault{Late: time.Minute, Times: 1})
		w.submit("ann", solve("one"))
		Equal(t, "states", w.flush(), "queued:retrying")
		correction := solve("one")
		correction.ElapsedMs = 95_000
		w.submit("ann", correction)
		Equal(t, "states", w.flush(), "superseded delivered")

		w.server.Settle()
		Equal(t, "once the first has landed", w.server.Results("ann")["one"].ElapsedMs, 91_000)
		time.Sleep(outbox.DoubtPeriod)
		w.flush()
		Equal(t, "once the doubt has passed", w.server.Results("ann")["one"].ElapsedMs, 95_000)
	})
}

func TestRefusedConnectionLeavesNoDoubt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		network := w.config.Transport
		w.config.Transport = httpx.Transport(func(*http.Request) (*http.Response, error) {
			return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
		})
		w.restart()
		w.submit("ann", solve("one"))
		Equal(t, "states", w.flush(), "queued:retrying")

		w.config.Transport = network
		w.restart()
		w.submit("ann", boards.NewResult("one", tuesday, boards.Hinted, time.Minute, time.Now()))
		Equal(t, "states", w.flush(), "superseded delivered")
		time.Sleep(2 * outbox.DoubtPeriod)
		w.flush()
		Equal(t, "requests", w.requests(), 1)
	})
}

func retryAfterTenMinutes(fault fixtures.Fault) fixtures.Fault {
	fault.Header = http.Header{"Retry-After": {"600"}}
	return fault
}

func TestNoRequestWhileTheServerAsksUsToWait(t *testing.T) {
	t.Parallel()
	const asked = 10 * time.Minute
	for name, tt := range map[string]struct {
		answer fixtures.Fault
		wait   time.Duration
	}{
		"429":                  {answer: fixtures.BoardsError(429, "rate_limited"), wait: time.Minute},
		"a proxy's 429":        {answer: fixtures.Fault{Status: 429}, wait: time.Minute},
		"429 with Retry-After": {answer: retryAfterTenMinutes(fixtures.BoardsError(429, "rate_limited")), wait: asked},
		"503 with Retry-After": {answer: retryAfterTenMinutes(fixtures.Fault{Status: 503}), wait: asked},
	} {
		for _, route := range []string{"/results", "/boards"} {
			t.Run(name+" on "+route, func(t *testing.T) {
				inWorld(t, func(t *testing.T, w *world) { w.checkWaits(route, tt.answer, tt.wait) })
			})
		}
	}
}

func (w *world) checkWaits(route string, answer fixtures.Fault, wait time.Duration) {
	t, ctx := w.t, w.t.Context()
	answer.Times = 1
	w.server.Break(answer)
	if route == "/results" {
		w.submit("ann", solve("one"))
		w.flush()
	} else {
		Fails(t, errorOf(w.Standings(ctx, "ann")), "Challenge Boards")
	}
	Equal(t, "requests so far", w.requests(), 1)
	until := time.Now().Add(wait)

	time.Sleep(wait - time.Second)
	w.restart()
	w.submit("ann", solve("two"))
	Must(w.Flush(ctx))
	Must(w.CatchUp(ctx))
	refusal, ok := errors.AsType[*boards.Error](errorOf(w.Standings(ctx, "ann")))
	Equal(t, "standings say how long", ok && refusal.RetryAt.Equal(until), true)
	Equal(t, "requests during the wait", w.requests(), 0)

	time.Sleep(time.Second)
	Must(w.CatchUp(ctx))
	Equal(t, "waiting afterwards", Must(w.Queue().Stats(ctx)).Pending(), 0)
	Must(w.Standings(ctx, "ann"))
}

func TestOnePlayersLimitLeavesTheOthersAlone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.server.Break(fixtures.BoardsError(429, "rate_limited"))
		Equal(t, "kind", miniwatch.KindOf(errorOf(w.Standings(t.Context(), "ann"))), boards.ReasonRateLimited)
		w.server.Mend()
		Must(w.Standings(t.Context(), "bob"))
		Equal(t, "kind later", miniwatch.KindOf(errorOf(w.Standings(t.Context(), "ann"))), boards.ReasonRateLimited)
	})
}

func TestUpgradeClearsUpdateNeeded(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.server.SetMinimum("1.4.3")
		Fails(t, errorOf(w.Standings(t.Context(), "ann")), "client_too_old")
		w.submit("ann", solve("one"))
		Equal(t, "states", w.flush(), "held:client_too_old")
		Equal(t, "requests", w.requests(), 1)

		w.config.ClientHeader = "linux/1.6.1"
		w.restart()
		Equal(t, "states", w.flush(), "delivered")
	})
}

func TestStaysWithinSixtyWritesAMinute(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		var results []boards.Result
		for i := range 70 {
			results = append(results, solve(fmt.Sprint("mini", i)))
		}
		w.submit("ann", results...)
		Must(w.FlushAll(t.Context()))
		w.restart()
		Must(w.FlushAll(t.Context()))
		Equal(t, "writes", w.requests(), 60)
		Must(w.Standings(t.Context(), "ann")) // reads are not limited

		time.Sleep(61 * time.Second)
		Equal(t, "delivered a minute later", Must(w.Flush(t.Context())), 10)
	})
}
