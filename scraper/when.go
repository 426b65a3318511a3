package scraper

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/minis"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// Ref names a puzzle by its Date or by its ID. The zero Ref is the newest mini.
type Ref struct {
	Date puzzle.Date
	ID   string
	// URL is the puzzle's page, if known. It saves a redirect.
	URL string
}

var (
	idPattern = minis.IDPattern
	// typedID is narrower than idPattern, so that a mistyped word is not taken for an id.
	typedID = regexp.MustCompile(`^(?:[A-Za-z0-9]{16,64}|[A-Za-z]{4,}\d[A-Za-z0-9]*)$`)

	// Each path may follow a prefix, such as a locale.
	pagePattern  = regexp.MustCompile(`^(?:/[\w.-]+)*?(/crosswords/([\w-]{1,64})(?:/[\w-]+)?)/?$`)
	otherPattern = regexp.MustCompile(`^(?:/[\w.-]+)*?/(?:embed|api/puz)/([\w-]{1,64})(?:/.*)?$`)
	linkHint     = regexp.MustCompile(`://|/(?:crosswords|embed|api/puz)/`)
)

// ParseRef reads a puzzle's name as people type it: nothing or "newest",
// "today", "yesterday", a date, an id, or a link to its page, its embedded
// player or its .puz export. A date that could be read two ways is an error.
func (c *Client) ParseRef(s string) (Ref, error) {
	s = strings.TrimSpace(s)
	switch strings.ToLower(s) {
	case "", "newest":
		return Ref{}, nil
	case "today":
		return Ref{Date: c.Today()}, nil
	case "yesterday":
		return Ref{Date: c.Today().AddDays(-1)}, nil
	}
	date, err := parseDate(s)
	switch {
	case !errors.Is(err, errNotDate):
		return Ref{Date: date}, err
	case typedID.MatchString(s) && idPattern.MatchString(s):
		return Ref{ID: s}, nil
	case linkHint.MatchString(s):
		return c.parseLink(s)
	default:
		return Ref{}, fail.Usage("%.60q names no puzzle; give today, yesterday, a date such as 2026-11-20, "+
			"an id or a Crosshare link", s)
	}
}

func (c *Client) parseLink(s string) (Ref, error) {
	notALink := fail.Usage("%.100q is not a link to a Crosshare puzzle, such as %s/crosswords/ID", s, DefaultURL)
	if !strings.Contains(s, "://") {
		s = "https://" + s
	}
	link, err := url.Parse(s)
	if err != nil || !c.isOurHost(link.Host) {
		return Ref{}, notALink
	}
	if id, page := puzzleLink(link.Path); id != "" {
		return Ref{ID: id, URL: c.BaseURL() + page}, nil
	}
	if match := otherPattern.FindStringSubmatch(link.Path); match != nil {
		return Ref{ID: match[1]}, nil
	}
	return Ref{}, notALink
}

// isOurHost takes Crosshare's own host even from a client that reads a stand-in.
func (c *Client) isOurHost(host string) bool {
	host = strings.ToLower(host)
	isCrosshare := strings.TrimPrefix(host, "www.") == "crosshare.org"
	return isCrosshare || c.isSetUp() && host == c.base.Host
}

// puzzleLink returns the id of the puzzle whose page a path leads to, and the
// path of that page from the site's root. Both are "" for any other path.
func puzzleLink(path string) (id, page string) {
	match := pagePattern.FindStringSubmatch(path)
	if match == nil {
		return "", ""
	}
	return match[2], match[1]
}
