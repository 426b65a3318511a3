package app

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/issuer"
)

const (
	issueTitle = "Crosshare canary failing"
	issueIntro = "The miniwatch canary found a problem with Crosshare's daily mini. It comments here while that lasts, and closes this issue on recovery. " +
		"[What to do for each kind of failure](https://github.com/miniwatch/miniwatch/blob/main/docs/runbook.md)."
)

func (a *App) newIssuer(topic, title, intro string) (*issuer.Issuer, error) {
	c := a.config.Canary
	return issuer.New(issuer.Config{
		Repo: c.Repo, Token: c.Token, BaseURL: c.GitHubURL, Topic: topic, Title: title, Intro: intro,
		WriteGap: c.WriteGap, Transport: a.config.Transport("github"), Now: a.config.Now,
	})
}

// githubState is what we last saw of GitHub. It is for display: the issuer never relies on it.
type githubState struct {
	Repo string `json:"repo"`
	// Worked is a digest of the settings that GitHub last accepted.
	Worked      string        `json:"worked"`
	TokenExpiry time.Time     `json:"tokenExpiresAt,omitzero"`
	Issue       issuer.Result `json:"issue"`
}

func (a *App) githubState() githubState {
	state, _ := disk.Load[githubState](a.path("github.json")) // the next report rewrites a damaged one
	return state
}

func (a *App) githubDigest() string {
	c := a.config.Canary
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(c.GitHubURL+"\n"+c.Repo+"\n"+c.Token)))
}

func (a *App) noteGitHubWorks(issue issuer.Result) error {
	return disk.Store(a.path("github.json"), githubState{a.config.Canary.Repo, a.githubDigest(), a.issuer.TokenExpiry(), issue})
}

// verifyPatience keeps a hanging GitHub from holding up the daemon's start.
const verifyPatience = 5 * time.Second

// VerifyGitHub fails if GitHub refuses settings that have never worked.
// Anything else that goes wrong is only a warning.
func (a *App) VerifyGitHub(ctx context.Context) error {
	if a.issuer == nil {
		a.Logger().Warn("no GitHub repository is set, so failures will not be reported; set --github-repo")
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, verifyPatience)
	defer cancel()
	state := a.githubState()
	err := a.issuer.Verify(ctx)
	if err == nil {
		if state.Repo != a.config.Canary.Repo {
			state.Issue = issuer.Result{}
		}
		return a.noteGitHubWorks(state.Issue)
	}
	if refusal, ok := errors.AsType[*issuer.Error](err); ok && refusal.Refused() && state.Worked != a.githubDigest() {
		return fmt.Errorf("cannot report to %s: %w", a.config.Canary.Repo, err)
	}
	a.Logger().Warn("GitHub cannot be used now; reports will wait in the outbox", "error", err)
	return nil
}

// TestAlert proves the wiring by opening and closing an issue of its own.
func (a *App) TestAlert(ctx context.Context) (issuer.Result, error) {
	if a.issuer == nil {
		return issuer.Result{}, fail.Usage("a test alert needs a repository; set --github-repo")
	}
	tester, err := a.newIssuer("test", "miniwatch test alert", "This is a test of miniwatch's reporting. Nothing is wrong.")
	var result issuer.Result
	for _, report := range []issuer.Report{
		{Failing: true, Summary: "a made-up failure", Detail: "The stages of a real failure would be listed here."},
		{Summary: "the test is over"},
	} {
		if err == nil {
			report.ID, report.At, report.Link = rand.Text(), a.Now(), a.config.Canary.RunLink
			result, err = tester.File(ctx, report)
		}
	}
	if err != nil {
		return result, fail.New(miniwatch.Undelivered, "the test alert failed: %w", err)
	}
	return result, nil
}
