package issuer_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

// Two reporters with different tokens and wrong clocks file at once, over a
// lagging list, a small comment cap and a network that loses requests and answers.
func TestTwoReporters(t *testing.T) {
	t.Parallel()
	for seed := range uint64(Size(8, 200)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				s := newSimulation(w, seed)
				for range 25 {
					s.playRound()
					s.checkIssues()
				}
			})
		})
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// reporter is a process that starts afresh for each filing, and keeps only its queue.
type reporter struct {
	config issuer.Config
	random *rand.Rand
	ahead  time.Duration
	losses int // in a hundred requests
	queue  []issuer.Report
}

func (r *reporter) now() time.Time { return time.Now().Add(r.ahead) }

// through returns a slow and lossy way to network.
func (r *reporter) through(network http.RoundTripper) httpx.Transport {
	return func(req *http.Request) (*http.Response, error) {
		time.Sleep(time.Duration(r.random.Int64N(int64(400 * time.Millisecond))))
		lossesEachWay := r.losses / 2
		if req.Method != http.MethodGet {
			lossesEachWay *= 5
		}
		if r.random.IntN(100) < lossesEachWay {
			return nil, io.EOF
		}
		resp, err := network.RoundTrip(req)
		if r.random.IntN(100) < lossesEachWay {
			return nil, io.EOF
		}
		return resp, err
	}
}

// deliver files the queue until GitHub has it.
func (r *reporter) deliver(t *testing.T) {
	for range 200 {
		_, err := Must(issuer.New(r.config)).File(t.Context(), r.queue...)
		if err == nil {
			r.queue = nil
			return
		}
		time.Sleep(pick(r.random, time.Second, time.Minute, time.Hour))
	}
	t.Error("the reports are stuck")
}

type simulation struct {
	*world
	random    *rand.Rand
	reporters []*reporter
	checks    []issuer.Report // in their true order
	bothFiled bool            // in the last round
}

func newSimulation(w *world, seed uint64) *simulation {
	s := &simulation{world: w, random: rand.New(rand.NewPCG(seed, 0))}
	w.SetCommentCap(pick(s.random, 4, 2500))
	tokens := []string{fixtures.ActionsToken, fixtures.AppToken, fixtures.MemberToken}
	for n, token := range s.random.Perm(len(tokens))[:2] {
		r := &reporter{config: w.config, random: rand.New(rand.NewPCG(seed, uint64(n+1)))}
		r.config.Token = tokens[token]
		r.config.Reporter = pick(s.random, "", tokens[token])
		r.config.Now = r.now
		r.config.Transport = r.through(w.network)
		s.reporters = append(s.reporters, r)
	}
	return s
}

// playRound has the reporters make a few checks, and then both deliver at once.
func (s *simulation) playRound() {
	time.Sleep(pick(s.random, time.Minute, time.Hour, day, 9*day))
	s.SetListLag(pick(s.random, 0, time.Minute, 3*time.Hour))
	for _, r := range s.reporters {
		r.ahead = pick(s.random, 0, 0, 3*time.Minute, day, fourYears, -3*time.Minute, -day, -fourYears)
		r.losses = pick(s.random, 0, 6)
	}
	for range 1 + s.random.IntN(4) {
		s.makeCheck(pick(s.random, s.reporters...))
	}
	s.bothFiled = len(s.reporters[0].queue) > 0 && len(s.reporters[1].queue) > 0
	var deliveries sync.WaitGroup
	for _, r := range s.reporters {
		deliveries.Go(func() { r.deliver(s.t) })
	}
	deliveries.Wait()
}

func (s *simulation) makeCheck(r *reporter) {
	report := failure(pick(s.random, "", "", "a", "b"))
	report.At = r.now()
	report.Quiet = pick(s.random, false, true)
	report.Summary = fmt.Sprintf("check %d.", len(s.checks))
	r.queue = append(r.queue, report)
	s.checks = append(s.checks, report)
}

// checkIssues runs when nothing is queued.
func (s *simulation) checkIssues() {
	newest := s.checks[len(s.checks)-1]
	if s.mayBeOverruled(newest) {
		s.checkAgain(newest)
	}
	want := 0
	if newest.Failing {
		want = 1
	}
	if open := strings.Count(s.state(), "open"); open != want {
		s.t.Fatalf("after %s the issues are %s; want %d open:\n%s", newest.Summary, s.state(), want, s.written())
	}
	written := s.written()
	for _, check := range s.checks {
		mustBeHeard := check.Failing && !check.Quiet
		if mustBeHeard && !strings.Contains(written, check.Summary) {
			s.t.Fatalf("%s was lost:\n%s", check.Summary, written)
		}
	}
}

// mayBeOverruled reports that the other reporter could not have seen the newest
// check, so that its older one may set the state until the next. A check with
// nothing to add leaves no trace, and an issue may be opened just as a recovery
// is written on the one before it.
func (s *simulation) mayBeOverruled(newest issuer.Report) bool {
	if !s.bothFiled {
		return false
	}
	_, afterCheck, isWritten := strings.Cut(s.written(), newest.Summary)
	isOnEarlierIssue := strings.Contains(afterCheck, issueHeading)
	return !isWritten || (isOnEarlierIssue && !newest.Failing)
}

// checkAgain has one reporter find the same, quietly.
func (s *simulation) checkAgain(newest issuer.Report) {
	r := pick(s.random, s.reporters...)
	again := quiet(newest.Diagnosis)
	again.At = r.now()
	r.queue = append(r.queue, again)
	r.deliver(s.t)
}

const issueHeading = "\n== issue ==\n"

// written is the text of all issues but duplicates, which nobody reads.
func (s *simulation) written() string {
	var all strings.Builder
	for _, issue := range s.Issues() {
		if issue.StateReason == "duplicate" {
			continue
		}
		all.WriteString(issueHeading + issue.Body)
		for _, comment := range issue.Comments {
			all.WriteString(comment.Body)
		}
	}
	return all.String()
}
