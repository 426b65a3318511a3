package watch

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/state"
	"github.com/miniwatch/miniwatch/issuer"
)

// verifyTimeout keeps a hanging GitHub from holding up the daemon's start.
const verifyTimeout = 5 * time.Second

// githubState is what we last saw of GitHub. It is for display: GitHub itself is the source of truth.
type githubState struct {
	Repo string `json:"repo"`
	// Worked is a digest of the settings that GitHub last accepted.
	Worked      string        `json:"worked"`
	TokenExpiry time.Time     `json:"tokenExpiresAt,omitzero"`
	Issue       issuer.Result `json:"issue"`
}

func (r *reporter) seen() state.Value[githubState] {
	return state.Value[githubState]{Store: r.stores.State, Key: "github/" + r.service.Name}
}

// lastSeen is zero unless it is of the repository that is set now.
func (r *reporter) lastSeen(ctx context.Context) githubState {
	seen, _ := r.seen().Load(ctx) // the next save names the fault
	if seen.Repo != r.github.Repo {
		return githubState{}
	}
	return seen
}

// saveSeen only warns, since no report depends on it.
func (r *reporter) saveSeen(ctx context.Context, seen githubState) {
	if err := r.seen().Save(ctx, seen); err != nil && ctx.Err() == nil {
		r.log.Warn("the state of the GitHub issue was not saved", "error", err)
	}
}

// noteRepo lets status name a repository that is set but has not answered yet.
func (r *reporter) noteRepo(ctx context.Context) {
	if r.lastSeen(ctx).Repo == "" {
		r.saveSeen(ctx, githubState{Repo: r.github.Repo})
	}
}

func (r *reporter) noteGitHubWorks(ctx context.Context, issue issuer.Result) {
	r.saveSeen(ctx, githubState{
		Repo:        r.github.Repo,
		Worked:      r.settingsDigest(),
		TokenExpiry: r.issuer.TokenExpiry(),
		Issue:       issue,
	})
}

func (r *reporter) settingsDigest() string {
	settings := r.github.URL + "\n" + r.github.Repo + "\n" + r.github.Token
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(settings)))
}

// verify fails if GitHub refuses settings that have never worked. Anything else
// that goes wrong is only a warning.
func (r *reporter) verify(ctx context.Context) error {
	if r.issuer == nil {
		r.log.Warn("no GitHub repository is set, so failures will not be reported; set --github-repo")
		return nil
	}
	seen := r.lastSeen(ctx)
	bounded, cancel := context.WithTimeout(ctx, verifyTimeout)
	defer cancel()
	err := r.issuer.Verify(bounded)
	if err == nil {
		r.noteGitHubWorks(ctx, seen.Issue)
		return nil
	}
	refusal, answered := errors.AsType[*issuer.Error](err)
	hasWorked := seen.Worked == r.settingsDigest()
	if answered && refusal.Refused() && !hasWorked {
		return fmt.Errorf("cannot report to %s: %w", r.github.Repo, err)
	}
	r.log.Warn("GitHub cannot be used now; reports will wait in the outbox", "error", err)
	return nil
}

// TestAlert proves the wiring by opening and closing an issue of its own.
func (w *Watch) TestAlert(ctx context.Context) (issuer.Result, error) {
	if !w.Reports() {
		return issuer.Result{}, fail.Usage("a test alert needs a repository; set --github-repo")
	}
	config := w.reports.issuerConfig()
	config.Topic = "test"
	config.Adopt = nil
	config.Labels = nil
	config.Title = "miniwatch test alert"
	config.Intro = "This is a test of miniwatch's reporting. Nothing is wrong."
	tester, err := issuer.New(config)
	if err != nil {
		return issuer.Result{}, err
	}

	var result issuer.Result
	for _, report := range []issuer.Report{
		{Failing: true, Summary: "a made-up failure", Detail: "The stages of a real failure would be listed here."},
		{Summary: "the test is over"},
	} {
		report.ID = rand.Text()
		report.At = w.config.Now()
		report.Link = w.config.GitHub.RunLink
		result, err = tester.File(ctx, report)
		if err != nil {
			return result, fail.New(miniwatch.Undelivered, "the test alert failed: %w", err)
		}
	}
	return result, nil
}
