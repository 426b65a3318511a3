package issuer_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

func TestLifeOfAnIssue(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("none 0", pass())
		w.file("opened 1", failure("markup"))
		w.config.Token = fixtures.ActionsToken
		w.Edit(1, func(i *fixtures.Issue) { i.Association = "MEMBER" })
		w.file("commented 1", failure("markup"))
		w.file("none 1", quiet("markup"))
		w.file("commented 1", quiet("stale"))
		w.file("closed 1", pass())
		w.file("none 0", pass())
		time.Sleep(6 * 24 * time.Hour)
		w.file("reopened 1", quiet("stale"))
		w.file("closed 1", pass())
		time.Sleep(8 * 24 * time.Hour)
		w.file("opened 2", failure("stale"))
		Equal(t, "issues", w.state(), "completed+5 open+0")
	})
}

func TestClosedByAPerson(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		closeIt := func(i *fixtures.Issue) { i.ClosedAt = time.Now() }
		w.file("opened 1", failure("markup"))
		w.Edit(1, closeIt)
		w.file("none 0", quiet("markup"))
		w.file("opened 2", failure("markup"))
		w.Edit(2, closeIt)
		w.file("opened 3", quiet("stale"))
	})
}

func TestWhichIssueIsOurs(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("markup"))
		marked := w.Issues()[0].Body
		w.Edit(1, func(i *fixtures.Issue) { i.Author = "stranger" })
		w.Add(fixtures.Issue{Title: title, Post: fixtures.Post{Author: "owner", Association: "OWNER"}})
		w.Add(fixtures.Issue{Title: title, PullRequest: true, Post: fixtures.Post{Author: fixtures.ActionsBot, Body: marked}})
		w.Add(fixtures.Issue{Title: title, Post: fixtures.Post{Author: fixtures.ActionsBot, Body: "from the old workflow"}})
		for range 70 {
			w.Add(fixtures.Issue{Title: "Something else"})
		}
		w.file("commented 4", failure("markup"))

		w.Edit(4, func(i *fixtures.Issue) {
			forged := fixtures.Post{Author: "stranger", Body: strings.Replace(marked, `"at":"2000`, `"at":"2099`, 1)}
			for range 40 {
				i.Comments = append([]fixtures.Post{forged}, i.Comments...)
			}
		})
		w.file("none 4", quiet("markup"))
		w.file("closed 4", pass())
		Contains(t, w.state(), "open+0 open+0 open+0 completed+42 open+0")
	})
}

func TestWriteThatLandedIsNotRepeated(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, step := range []struct{ diagnosis, method, want string }{
			{"a", "POST", "opened 1"}, {"a", "POST", "commented 1"}, {"", "PATCH", "closed 1"}, {"a", "PATCH", "reopened 1"}, {"", "POST", "closed 1"},
		} {
			w.Break(fixtures.Fault{Method: step.method, Status: 500, Landed: true, Times: 1})
			report := failure(step.diagnosis)
			w.file(step.want, report)
			Must(w.issuer().File(t.Context(), report))
		}
		Equal(t, "issues", w.state(), "completed+4")
	})
}

func TestLaterOfTwoIssuesClosesItself(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		first, second := failure("a"), failure("a")
		w.network["hub.test"] = http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost { // the other canary gets in between our look and our write
				w.network["hub.test"] = w.GitHub
				w.file("opened 1", first)
			}
			w.ServeHTTP(rw, r)
		})
		w.file("commented 1", second)
		Equal(t, "issues", w.state(), "open+1 duplicate+1")
	})
}

func TestBacklog(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		backlog := []issuer.Report{pass()}
		for range 500 {
			backlog = append(backlog, failure(strings.Repeat("long ", 20_000)))
		}
		backlog = append(backlog, pass())
		w.file("closed 1", backlog...)
		w.file("none 0", backlog...)
		Equal(t, "issues", w.state(), "completed+0")
		Contains(t, w.Issues()[0].Body, "- Sat 2000-01-01 00:02 UTC", "and 440 more", "**Recovered** as of Sat 2000-01-01 08:22 UTC")

		lateRecovery := pass()
		w.file("reopened 1", failure("again"))
		w.file("none 1", lateRecovery)
		Equal(t, "issues", w.state(), "open+1")
	})
}

func TestLockedIssue(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		lock := func(i *fixtures.Issue) { i.Locked = true }
		w.file("opened 1", failure("a"))
		w.Edit(1, lock)
		w.file("opened 2", failure("a"))
		w.Edit(2, lock)
		w.file("closed 2", pass())
		Equal(t, "issues", w.state(), "not_planned+0 completed+0")
	})
}

func TestRedirects(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Rename("made-up/renamed")
		w.file("opened 1", failure("a"))
		w.Break(fixtures.Fault{Method: "POST", Status: 301, Times: 1, Header: http.Header{"Location": {"/repos/made-up/renamed/issues/1/comments"}}})
		w.file("commented 1", failure("a"))
		Equal(t, "issues", w.state(), "open+1")

		elsewhere := fixtures.NewGitHub(time.Now)
		w.network["other.test"] = elsewhere
		w.Break(fixtures.Fault{Status: 307, Header: http.Header{"Location": {"http://other.test/user"}}})
		_, err := w.issuer().File(t.Context(), failure("a"))
		Fails(t, err, "another host")
		Equal(t, "requests elsewhere", len(elsewhere.TakeRequests()), 0)
	})
}

func TestFailures(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		report := failure("a")
		reset := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(time.Now().Unix() + 900)}}
		for _, tt := range []struct {
			fault   fixtures.Fault
			wait    time.Duration
			refused bool
		}{
			{fault: fixtures.Fault{Status: 403, Header: reset}, wait: 15 * time.Minute},
			{fault: fixtures.Fault{Status: 429, Header: http.Header{"Retry-After": {"120"}}}, wait: 2 * time.Minute},
			{fault: fixtures.Fault{Status: 403, Body: `{"message":"You have exceeded a secondary rate limit"}`}, wait: time.Minute},
			{fault: fixtures.Fault{Status: 401, Body: `{"message":"` + fixtures.GitHubToken + `"}`}, refused: true},
			{fault: fixtures.Fault{Status: 200}},
			{fault: fixtures.Fault{Method: "POST", Status: 200}},
		} {
			w.Break(tt.fault)
			_, err := w.issuer().File(t.Context(), report)
			got, _ := errors.AsType[*issuer.Error](err)
			Equal(t, err.Error(), []any{max(time.Until(got.RetryAt), 0), got.Refused(), strings.Contains(err.Error(), fixtures.GitHubToken)}, []any{tt.wait, tt.refused, false})
			w.Mend()
		}
		w.DisableIssues()
		Fails(t, w.issuer().Verify(t.Context()), "turn on issues")
		_, err := w.issuer().File(t.Context(), report)
		Fails(t, err, "410", "turn on issues")
	})
}
