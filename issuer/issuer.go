// Package issuer keeps one GitHub issue in step with a check that fails and
// recovers.
//
// [Issuer.File] opens the issue on the first failure, comments on later ones,
// closes it on recovery, and reopens it if the check fails again within a week.
// It stores nothing. Each write carries a marker, and each call begins by
// reading those, so any number of reporters share one issue, and filing a
// report twice writes it once. Checks are put in order by GitHub's clock, so a
// reporter's own may be wrong.
package issuer

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
	"golang.org/x/time/rate"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

// DefaultURL is the API root of github.com.
const DefaultURL = "https://api.github.com"

// Config sets up an [Issuer].
type Config struct {
	// Repo is "owner/name".
	Repo string
	// Token needs write access to its issues. It may be a person's, a workflow's or a GitHub App's.
	Token string
	// BaseURL is the whole API root. It defaults to [DefaultURL].
	BaseURL string

	// Topic is a lower-case word that tells this check's issue from another's.
	Topic string
	// Title is the issue's. One that the Actions bot opened under it is taken over.
	Title string
	// Adopt lists further exact titles under which the Actions bot's issue is taken over.
	Adopt []string
	// Intro is up to 4,000 characters of Markdown for a new issue. It comes
	// first, or last if the report has a headline.
	Intro string
	// Labels are put on a new issue. If GitHub refuses them, it is opened without.
	Labels []string
	// Reporter is any lasting name for the one queue that the reports come from.
	// With it, they count as later than that queue's earlier writes, even if the
	// clock was changed while they waited. Only a digest of it is written.
	Reporter string

	// WriteGap spaces writes. It defaults to the second that GitHub asks for.
	WriteGap time.Duration
	// Transport defaults to [http.DefaultTransport].
	Transport http.RoundTripper
	// Now defaults to [time.Now].
	Now func() time.Time
}

var (
	repoPattern  = regexp.MustCompile(`^[\w-]+/[\w.-]*[\w-][\w.-]*$`)
	topicPattern = regexp.MustCompile(`^[a-z]+$`)
)

func (c Config) validate() error {
	switch {
	case !repoPattern.MatchString(c.Repo):
		return fail.Usage("expected the GitHub repository as OWNER/NAME")
	case c.Token == "":
		return fail.Usage("a GitHub token is needed to report")
	case !topicPattern.MatchString(c.Topic) || c.Title == "":
		return fail.Usage("issuer: a Title and a lower-case Topic are required")
	case utf8.RuneCountInString(c.Intro) > maxIntro:
		return fail.Usage("issuer: the Intro is over %d characters; shorten it", maxIntro)
	}
	return nil
}

// withDefaults returns a copy that shares no slice with the caller.
func (c Config) withDefaults() Config {
	c.Token = strings.TrimSpace(c.Token)
	c.BaseURL = cmp.Or(c.BaseURL, DefaultURL)
	c.Adopt = slices.Clone(c.Adopt)
	c.Labels = withoutBlanks(c.Labels)
	c.WriteGap = cmp.Or(c.WriteGap, time.Second)
	c.Now = clock.OrSystem(c.Now)
	if c.Transport == nil {
		c.Transport = http.DefaultTransport
	}
	return c
}

func withoutBlanks(names []string) []string {
	var trimmed []string
	for _, name := range names {
		name = strings.TrimSpace(name)
		if name != "" {
			trimmed = append(trimmed, name)
		}
	}
	return trimmed
}

// Issuer files reports. Make one with [New]. It is safe for concurrent use.
type Issuer struct {
	config Config
	root   *url.URL
	repo   string // its path under root
	writes *rate.Limiter

	mu         sync.Mutex
	expires    time.Time
	lastOpened int // the number of the last issue that this value opened
}

// New returns an issuer. It makes no request.
func New(config Config) (*Issuer, error) {
	config = config.withDefaults()
	root, err := httpx.ParseRoot(config.BaseURL)
	if err != nil {
		return nil, fail.Usage("the GitHub address: %w", err)
	}
	if err := config.validate(); err != nil {
		return nil, err
	}
	return &Issuer{
		config: config,
		root:   root,
		repo:   "repos/" + config.Repo,
		writes: rate.NewLimiter(rate.Every(config.WriteGap), 1),
	}, nil
}

// checkCall turns what would be a panic into an error.
func (i *Issuer) checkCall(ctx context.Context) error {
	if i == nil || i.root == nil {
		return fail.Usage("issuer: make an Issuer with New")
	}
	if ctx == nil {
		return fail.Usage("issuer: the context is nil")
	}
	return nil
}

// Verify checks, without writing, that the token can read the repository's issues.
func (i *Issuer) Verify(ctx context.Context) error {
	if err := i.checkCall(ctx); err != nil {
		return err
	}
	if _, _, err := getPage[github.Issue](ctx, i, i.repo+"/issues?per_page=1"); err != nil {
		return err
	}
	// Only a plain "no" counts here: the list has already shown that we have access.
	repo, err := get[github.Repository](ctx, i, i.repo)
	if err == nil && repo.HasIssues != nil && !*repo.HasIssues {
		return newError(http.StatusGone, "issues are disabled")
	}
	return nil
}

// TokenExpiry returns when the token expires, as GitHub said with its last good
// answer. It returns the zero time if that named none, or named the present or
// the past, which the answer itself disproves.
func (i *Issuer) TokenExpiry() time.Time {
	if i == nil {
		return time.Time{}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.expires
}

// noteExpiry takes the token's expiry from a good answer.
func (i *Issuer) noteExpiry(resp *github.Response) {
	now := i.config.Now()
	expires := resp.TokenExpiration.UTC()
	isStillToCome := clock.Ahead(expires, now) && clock.Ahead(expires, answeredAt(resp.Header, now))
	if !isStillToCome {
		expires = time.Time{}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.expires = expires
}
