package issuer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

func TestWhichIssueIsOurs(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("markup"))
		marked := w.Issues()[0].Body
		w.Edit(1, func(i *fixtures.Issue) { i.Author = "stranger" })
		w.Add(fixtures.Issue{Title: title, Post: fixtures.Post{Author: "owner", Association: "OWNER"}})
		byActions := fixtures.Post{Author: fixtures.ActionsBot, Body: marked}
		w.Add(fixtures.Issue{Title: title, PullRequest: true, Post: byActions})
		byActions.Body = "from the old workflow"
		w.Add(fixtures.Issue{Title: title, Post: byActions})
		for range 70 {
			w.Add(fixtures.Issue{Title: "Something else"})
		}
		w.file("commented 4", failure("markup"))

		forged := fixtures.Post{Author: "stranger", Body: strings.Replace(marked, `"at":"2000`, `"at":"2099`, 1)}
		w.Edit(4, func(i *fixtures.Issue) {
			i.Comments = append(slices.Repeat([]fixtures.Post{forged}, 40), i.Comments...)
		})
		w.file("none 4", quiet("markup"))
		w.file("closed 4", pass())
		Contains(t, w.state(), "open+0 open+0 open+0 completed+42 open+0")
	})
}

func TestAdoptedTitle(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		const theirs = "Heartbeat is stale"
		w.Add(fixtures.Issue{Title: theirs, Post: fixtures.Post{Author: "stranger"}})
		w.Add(fixtures.Issue{Title: theirs, Post: fixtures.Post{Author: fixtures.AppBot}})
		w.Add(fixtures.Issue{Title: theirs, Post: fixtures.Post{Author: fixtures.ActionsBot}})
		w.file("none 0", pass())
		w.config.Adopt = []string{theirs}
		w.file("closed 3", pass())
		w.file("reopened 3", quiet("a"))
	})
}

func TestTopicsKeepApart(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.config.Token = fixtures.ActionsToken
		w.file("opened 1", failure("a"))
		w.config.Topic = "other"
		w.config.Title = "Other failing"
		w.file("none 0", pass())
		w.file("opened 2", failure("a"))
		w.file("closed 2", pass())
		Equal(t, "issues", w.state(), "open+0 completed+1")
	})
}

func TestTokensShareOneIssue(t *testing.T) {
	tokens := []string{fixtures.ActionsToken, fixtures.AppToken, fixtures.MemberToken}
	for _, first := range tokens {
		for _, second := range tokens {
			t.Run(first+" and "+second, func(t *testing.T) {
				inWorld(t, func(t *testing.T, w *world) {
					w.config.Token = first
					w.file("opened 1", failure("a"))
					w.file("commented 1", quiet("b"))
					w.config.Token = second
					w.file("none 1", quiet("b"))
					w.file("closed 1", pass())
					w.config.Token = first
					w.file("reopened 1", quiet("b"))
				})
			})
		}
	}
}

func TestWhoseMarkerCounts(t *testing.T) {
	for name, tt := range map[string]struct {
		author, role, above, title string
		private, trusted           bool
	}{
		"a stranger":                       {author: "person", title: title},
		"a deleted account":                {},
		"a triager":                        {author: "person", role: "triage", trusted: true},
		"an administrator":                 {author: "person", role: "admin", trusted: true},
		"a reader of a private repository": {author: "person", private: true, trusted: true},
		"an App":                           {author: "other[bot]", trusted: true},
		"an App that quotes a stranger":    {author: "other[bot]", above: "Feedback:\n"},
		"a workflow that does":             {author: fixtures.ActionsBot, above: "Feedback:\n"},
		"an App whose issue was edited":    {author: "other[bot]", above: "We know.\n", title: title, trusted: true},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.config.Token = fixtures.ActionsToken
				if tt.role != "" {
					w.SetRole(tt.author, tt.role)
				}
				if tt.private {
					w.MakePrivate()
				}
				post := fixtures.Post{Author: tt.author, Body: tt.above + releasedMarker(time.Now(), true)}
				w.Add(fixtures.Issue{Title: tt.title, Post: post})
				result := Must(w.issuer().File(t.Context(), pass()))
				Equal(t, "taken as ours", result.Action == issuer.Closed, tt.trusted)
			})
		})
	}
}

func TestUnknownPermissionIsNotTakenForNone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.config.Token = fixtures.MemberToken
		w.file("opened 1", failure("a"))
		w.config.Token = fixtures.ActionsToken
		w.Break(fixtures.Fault{Path: "/permission", Status: 502})
		_, err := w.issuer().File(t.Context(), failure("a"))
		Fails(t, err, "502")
		Equal(t, "issues", w.state(), "open+0")
	})
}

func TestListLacksANewIssue(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Add(fixtures.Issue{Title: "Something else"})
		time.Sleep(day)
		w.SetListLag(time.Hour)
		for _, other := range []fixtures.Issue{{PullRequest: true}, {Deleted: true}, {Discussion: true}} {
			w.Add(other)
		}
		w.Break(fixtures.Fault{Method: "POST", Drop: true, Landed: true, Times: 1})
		w.file("opened 5", failure("a"))
		w.file("commented 5", failure("a"))
		w.file("closed 5", pass())
		w.file("reopened 5", failure("a"))
		Equal(t, "issues", len(w.Issues()), 5)
	})
}

func TestListShowsAnOldState(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.SetListLag(time.Hour)
		w.file("opened 1", failure("a"))
		time.Sleep(day)
		w.file("closed 1", pass())
		w.file("reopened 1", failure("a")) // listed as open
		w.file("closed 1", pass())
		time.Sleep(day)
		w.file("reopened 1", failure("a"))
		w.file("closed 1", pass()) // listed as closed
		Equal(t, "issues", w.state(), "completed+5")
	})
}

func TestListShowsADeletedIssue(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.SetListLag(time.Hour)
		w.file("opened 1", failure("a"))
		time.Sleep(day)
		w.Edit(1, func(i *fixtures.Issue) { i.Deleted = true })
		w.file("opened 2", failure("a"))
	})
}

func TestNewIssueBeyondManyDiscussions(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.SetListLag(time.Hour)
		for range 9 {
			w.Add(fixtures.Issue{Discussion: true})
		}
		reporter := w.issuer()
		Must(reporter.File(t.Context(), failure("a")))
		result := Must(reporter.File(t.Context(), pass()))
		Equal(t, "result", fmt.Sprint(result.Action, " ", result.Number), "closed 10")
	})
}

func TestDuplicateThatCannotBeClosedBlocksNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		w.Add(fixtures.Issue{Title: title, Post: fixtures.Post{Author: fixtures.ActionsBot}})
		w.Break(fixtures.Fault{Method: "PATCH", Path: "/issues/2", Status: 403})
		w.file("commented 1", failure("a"))
		Equal(t, "issues", w.state(), "open+1 open+0")
	})
}

func TestListShowsATransferredIssue(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		w.Break(fixtures.Fault{Method: "GET", Path: "/issues/1", Body: `{"number":77,"state":"open"}`})
		w.file("opened 2", failure("a"))
	})
}
