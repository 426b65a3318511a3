package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// access says who may call a route of a daemon that has an API token.
type access int

const (
	private access = iota // the holder of the API token
	shared                // also the holder of the read token
	public                // anyone
)

var (
	errNoToken = fail.New(miniwatch.NoToken,
		"send the API token as Authorization: Bearer, or as the password in a browser")
	errNoReadToken = fail.New(miniwatch.NoToken, "send the read token as Authorization: Bearer")
	errReadOnly    = fail.New(miniwatch.Forbidden,
		"the read token opens only the registry and the metrics; this needs the API token")
	errOtherHost = fail.New(miniwatch.Forbidden,
		"with no API token, the daemon answers only to localhost; set --api-token to use another name")
	errOtherOrigin = fail.New(miniwatch.Forbidden, "writes from another origin are refused")
)

// guard decides which requests reach a handler.
type guard struct {
	apiToken    token
	readToken   token
	minClient   version // nil lets any client in
	crossOrigin *http.CrossOriginProtection
}

func newGuard(config Config) (*guard, error) {
	if config.ReadToken != "" && config.ReadToken == config.Token {
		return nil, fail.Usage("--read-token is the same as --api-token, so it would open everything; choose another")
	}
	minClient := parseVersion(config.MinClient)
	if config.MinClient != "" && minClient == nil {
		return nil, fail.Usage("the minimum client %q must be a bare version, such as 1.4.3", config.MinClient)
	}
	return &guard{
		apiToken:    token(config.Token),
		readToken:   token(config.ReadToken),
		minClient:   minClient,
		crossOrigin: http.NewCrossOriginProtection(),
	}, nil
}

// admit returns why a request is refused, or nil.
func (g *guard) admit(r *http.Request, route access) error {
	// A reader is another server. It may know us by any name, and it is no version of the app.
	if route == shared && g.readToken.isSentWith(r) {
		return nil
	}
	if err := g.checkHost(r, route); err != nil {
		return err
	}
	if g.crossOrigin.Check(r) != nil {
		return errOtherOrigin
	}
	if err := g.checkToken(r, route); err != nil {
		return err
	}
	return g.checkClient(r)
}

// checkHost keeps a web page from reaching an unguarded daemon by pointing a name of its own at loopback.
func (g *guard) checkHost(r *http.Request, route access) error {
	switch {
	case g.apiToken.isSet(), isLoopback(r.Host):
		return nil
	case route == shared && g.readToken.isSet():
		return errNoReadToken
	default:
		return errOtherHost
	}
}

func (g *guard) checkToken(r *http.Request, route access) error {
	switch {
	case route == public, !g.apiToken.isSet(), g.apiToken.isSentWith(r):
		return nil
	case g.readToken.isSentWith(r):
		return errReadOnly
	default:
		return errNoToken
	}
}

func (g *guard) checkClient(r *http.Request) error {
	if g.minClient == nil || !isVersioned(r) || clientVersion(r).isAtLeast(g.minClient) {
		return nil
	}
	return fail.New(miniwatch.ClientTooOld,
		"send X-Crosscue-Client as platform/X.Y.Z, with version %s or later", g.minClient)
}

// isVersioned reports whether a request is for the JSON API.
func isVersioned(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/v1/") }

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	if err != nil {
		return strings.EqualFold(host, "localhost")
	}
	return address.IsLoopback()
}

// token is a secret, or "" if none was set.
type token string

func (t token) isSet() bool { return t != "" }

func (t token) isSentWith(r *http.Request) bool {
	if !t.isSet() {
		return false
	}
	// Digests are compared, so that the time taken does not give away the length either.
	got := sha256.Sum256([]byte(sentToken(r)))
	want := sha256.Sum256([]byte(t))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// sentToken returns a bearer token, or the password that a browser sends.
func sentToken(r *http.Request) string {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(bearer)
	}
	_, password, _ := r.BasicAuth()
	return password
}
