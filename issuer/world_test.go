package issuer_test

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

const (
	title = "Check failing"
	day   = 24 * time.Hour
)

// world is a GitHub stand-in, and the settings of the next reporter to use it.
type world struct {
	*fixtures.GitHub
	t       *testing.T
	network fixtures.Network
	config  issuer.Config
}

func newWorld(t *testing.T) *world {
	hub := fixtures.NewGitHub(time.Now)
	network := fixtures.Network{"hub.test": hub}
	config := issuer.Config{
		BaseURL: "http://hub.test", Repo: fixtures.GitHubRepo, Token: fixtures.GitHubToken,
		Topic: "check", Title: title, Transport: network,
	}
	return &world{GitHub: hub, t: t, network: network, config: config}
}

// inWorld runs a test in parallel, on a clock that starts with the year 2000.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newWorld(t)) })
}

// issuer is new each time, so nothing but GitHub can remember.
func (w *world) issuer() *issuer.Issuer { return Must(issuer.New(w.config)) }

// file expects a result such as "opened 1".
func (w *world) file(want string, reports ...issuer.Report) {
	w.t.Helper()
	result, err := w.issuer().File(w.t.Context(), reports...)
	OK(w.t, err)
	Equal(w.t, "result", fmt.Sprint(result.Action, " ", result.Number), want)
}

// state lists each issue as "open+2": its state and its number of comments.
func (w *world) state() string {
	var states []string
	for _, issue := range w.Issues() {
		state := "open"
		if !issue.ClosedAt.IsZero() {
			state = cmp.Or(issue.StateReason, "closed")
		}
		states = append(states, fmt.Sprint(state, "+", len(issue.Comments)))
	}
	return strings.Join(states, " ")
}

// before runs interrupt once, just before the next request with the given method arrives.
func (w *world) before(method string, interrupt func()) {
	w.network["hub.test"] = http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Method == method {
			w.network["hub.test"] = w.GitHub
			interrupt()
		}
		w.ServeHTTP(rw, r)
	})
}

// failure makes a check a minute from now.
func failure(diagnosis string) issuer.Report {
	time.Sleep(time.Minute)
	return issuer.Report{
		ID: rand.Text(), At: time.Now(), Failing: diagnosis != "",
		Diagnosis: diagnosis, Summary: diagnosis, Detail: "detail of " + diagnosis,
	}
}

func pass() issuer.Report { return failure("") }

func quiet(diagnosis string) issuer.Report {
	report := failure(diagnosis)
	report.Quiet = true
	return report
}
