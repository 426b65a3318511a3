package issuer_test

import (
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
		time.Sleep(6 * day)
		w.file("reopened 1", quiet("stale"))
		w.file("closed 1", pass())
		time.Sleep(8 * day)
		w.file("opened 2", failure("stale"))
		Equal(t, "issues", w.state(), "completed+5 open+0")
	})
}

func closeByHand(issue *fixtures.Issue) { issue.ClosedAt = time.Now() }

func TestClosedByAPerson(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("markup"))
		w.Edit(1, closeByHand)
		w.file("none 0", quiet("markup"))
		w.file("opened 2", failure("markup"))
		w.Edit(2, closeByHand)
		w.file("opened 3", quiet("stale"))
	})
}

func TestWriteThatLandedIsNotRepeated(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, step := range []struct{ diagnosis, method, want string }{
			{diagnosis: "a", method: "POST", want: "opened 1"},
			{diagnosis: "a", method: "POST", want: "commented 1"},
			{method: "PATCH", want: "closed 1"},
			{diagnosis: "a", method: "PATCH", want: "reopened 1"},
			{method: "POST", want: "closed 1"},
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
		first := failure("a")
		second := failure("a")
		w.before("POST", func() { w.file("opened 1", first) })
		w.file("commented 1", second)
		Equal(t, "issues", w.state(), "open+1 duplicate+1")
	})
}

func TestFailureJustBeforeAClose(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		w.before("PATCH", func() { w.file("commented 1", failure("b")) })
		w.file("reopened 1", pass())
		Equal(t, "issues", w.state(), "open+2")
	})
}

func TestRaceThatIsCutShort(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		w.before("PATCH", func() {
			w.file("commented 1", failure("b"))
			w.Break(fixtures.Fault{Method: "GET", Status: 502})
		})
		_, err := w.issuer().File(t.Context(), pass())
		Fails(t, err, "502")
		w.Mend()
		w.file("reopened 1", quiet("b"))

		// Whoever closes it some time after a failure has seen that failure.
		time.Sleep(time.Hour)
		w.Edit(1, func(i *fixtures.Issue) {
			closeByHand(i)
			i.StateReason = "completed"
		})
		w.file("none 0", quiet("b"))
	})
}

func TestCloseJustBeforeAFailure(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		recovery := pass()
		w.before("POST", func() { w.file("closed 1", recovery) })
		w.file("reopened 1", failure("b"))
		Equal(t, "issues", w.state(), "open+2")
	})
}

func TestBacklog(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		long := strings.Repeat("long ", 4000)
		backlog := []issuer.Report{pass()}
		for range 500 {
			backlog = append(backlog, failure(long))
		}
		backlog = append(backlog, pass())
		w.file("closed 1", backlog...)
		w.file("none 0", backlog...)
		Equal(t, "issues", w.state(), "completed+0")
		Contains(t, w.Issues()[0].Body,
			"- Sat 2000-01-01 00:02 UTC", "and 440 more", "**Recovered** as of Sat 2000-01-01 08:22 UTC")

		lateRecovery := pass()
		w.file("reopened 1", failure("again"))
		w.file("none 1", lateRecovery)
		Equal(t, "issues", w.state(), "open+1")
	})
}

func TestLateFailureLeavesNothingOpen(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		late := failure("b")
		later := failure("c")
		w.file("closed 1", pass())
		w.file("commented 1", late)
		time.Sleep(8 * day)
		w.file("closed 2", later)
		w.file("reopened 2", quiet("c"))
	})
}

func TestLabels(t *testing.T) {
	labels := []string{"bug", "area: infrastructure"}
	for name, tt := range map[string]struct {
		token   string
		refusal int
		want    []string
	}{
		"taken":     {token: fixtures.ActionsToken, want: labels},
		"dropped":   {token: fixtures.GitHubToken},
		"invalid":   {token: fixtures.ActionsToken, refusal: 422},
		"forbidden": {token: fixtures.ActionsToken, refusal: 403},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.config.Token = tt.token
				w.config.Labels = []string{"bug", "", " area: infrastructure"}
				if tt.refusal != 0 {
					w.Break(fixtures.Fault{Method: "POST", Status: tt.refusal, Times: 1})
				}
				w.file("opened 1", failure("a"))
				Equal(t, "labels", w.Issues()[0].Labels, tt.want)
			})
		})
	}
}

// commentRefusals are the ways in which the first issue can refuse comments.
var commentRefusals = map[string]func(*world){
	"locked": func(w *world) { w.Edit(1, func(i *fixtures.Issue) { i.Locked = true }) },
	"full":   func(w *world) { w.Edit(1, func(i *fixtures.Issue) { i.Comments = make([]fixtures.Post, 2500) }) },
	"422":    func(w *world) { w.Break(fixtures.Fault{Method: "POST", Path: "/1/comments", Status: 422}) },
}

func TestRefusedCommentIsStillHeard(t *testing.T) {
	for name, refuse := range commentRefusals {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.file("opened 1", failure("a"))
				refuse(w)
				w.file("opened 2", failure("a"))
				Contains(t, w.shown(), "This follows #1")
				Equal(t, "the first issue", w.Issues()[0].StateReason, "not_planned")
				w.file("closed 2", pass())
			})
		})
	}
}

func TestRefusedCommentBlocksNoClose(t *testing.T) {
	for name, refuse := range commentRefusals {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.file("opened 1", failure("a"))
				refuse(w)
				late := failure("b")
				w.file("closed 1", pass())
				Contains(t, w.shown(), "**Failing**", "**Recovered**")
				// Had a person closed the issue, this would be kept quiet.
				w.file("opened 2", quiet("a"))
				w.file("commented 2", late)
			})
		})
	}
}

func TestLockedIssue(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		lock := func(i *fixtures.Issue) { i.Locked = true }
		w.file("opened 1", failure("a"))
		w.Edit(1, lock)
		w.file("opened 2", failure("a"))
		w.Edit(2, lock)
		w.Break(fixtures.Fault{Method: "PATCH", Status: 422, Times: 1}) // the note in its body
		w.file("closed 2", pass())
		Equal(t, "issues", w.state(), "not_planned+0 completed+0")
	})
}

func TestIssueStaysOpenIfNoneCanFollowIt(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		w.Break(fixtures.Fault{Method: "POST", Status: 422})
		report := failure("b")
		_, err := w.issuer().File(t.Context(), report)
		Fails(t, err, "422")
		Equal(t, "issues", w.state(), "open+0")
		w.Mend()
		w.file("commented 1", report)
	})
}

func TestRecoveryFailsWhileTheIssueStaysOpen(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		w.Break(fixtures.Fault{Method: "PATCH", Status: 403})
		recovery := pass()
		_, err := w.issuer().File(t.Context(), recovery)
		Fails(t, err, "403")
		w.Mend()
		w.file("closed 1", recovery)
		Equal(t, "issues", w.state(), "completed+1")
	})
}

func TestLongThreadIsReadFromItsEnd(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		w.file("commented 1", quiet("b"))
		w.Edit(1, func(i *fixtures.Issue) { i.Comments = append(i.Comments, make([]fixtures.Post, 2399)...) })
		report := quiet("a")
		w.file("commented 1", report)
		w.TakeRequests()
		w.file("none 1", report, quiet("a"))
		pages := 0
		for _, request := range w.TakeRequests() {
			if strings.HasSuffix(request.Path, "/comments") {
				pages++
			}
		}
		Equal(t, "pages of comments", pages, 2)
		w.file("closed 1", pass())
	})
}
