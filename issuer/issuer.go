// Package issuer keeps one GitHub issue in step with a check that fails and
// recovers.
//
// [Issuer.File] opens the issue on the first failure, comments on later ones,
// closes it on recovery, and reopens it if the check fails again within a week.
// It keeps no state. Each write carries a marker, and each call begins by
// reading those, so any number of reporters share one issue, and filing a
// report twice writes it once.
package issuer

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v62/github"
	"golang.org/x/time/rate"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

// DefaultURL is the API root of github.com.
const DefaultURL = "https://api.github.com"

// Config sets up an [Issuer].
type Config struct {
	// Repo is "owner/name". Token needs write access to its issues.
	Repo, Token string
	// BaseURL is the whole API root. It defaults to [DefaultURL].
	BaseURL string
	// Topic is a lower-case word that tells this check's issue from another's.
	Topic string
	// Title is the issue's. One that the Actions bot opened under it is taken over.
	Title string
	// Adopt lists further exact titles under which the Actions bot's issue is taken over.
	Adopt []string
	// Intro is Markdown for a new issue. It comes first, or last under a [Report.Headline].
	Intro string
	// Labels are put on a new issue. If GitHub refuses them, it is opened without.
	Labels []string
	// Reporter is any lasting name for the one queue that the reports come from.
	Reporter string
	// WriteGap spaces writes. It defaults to the second that GitHub asks for.
	WriteGap time.Duration
	// Transport defaults to [http.DefaultTransport].
	Transport http.RoundTripper
	// Now defaults to [time.Now].
	Now func() time.Time
}

// Issuer files reports. It is safe for concurrent use.
type Issuer struct {
	config Config
	client *github.Client
	repo   string // its path under the API root
	writes *rate.Limiter

	mu      sync.Mutex
	login   *string // of the token's user, once asked
	expires time.Time
}

var (
	repoPattern  = regexp.MustCompile(`^[\w-]+/[\w.-]*[\w-][\w.-]*$`)
	topicPattern = regexp.MustCompile(`^[a-z]+$`)
)

// New returns an issuer. It makes no request.
func New(config Config) (*Issuer, error) {
	root, err := httpx.ParseRoot(cmp.Or(config.BaseURL, DefaultURL))
	config.Token = strings.TrimSpace(config.Token)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the GitHub address: %w", err)
	case !repoPattern.MatchString(config.Repo):
		return nil, errors.New("expected the GitHub repository as OWNER/NAME")
	case config.Token == "":
		return nil, errors.New("a GitHub token is needed to report")
	case !topicPattern.MatchString(config.Topic) || config.Title == "":
		return nil, errors.New("issuer: a Title and a lower-case Topic are required")
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	client := github.NewClient(&http.Client{Transport: transport(root, config)})
	client.BaseURL = &url.URL{Scheme: root.Scheme, Host: root.Host, Path: root.Path + "/"}
	return &Issuer{config: config, client: client, repo: "repos/" + config.Repo,
		writes: rate.NewLimiter(rate.Every(cmp.Or(config.WriteGap, time.Second)), 1)}, nil
}

// TokenExpiry returns when GitHub last said that the token expires, or the zero time.
func (i *Issuer) TokenExpiry() time.Time {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.expires
}
