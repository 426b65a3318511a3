package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

func (s *server) guard(next http.Handler) http.Handler {
	crossOrigin := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		var err error
		switch {
		case s.config.Token == "" && !isLoopback(r.Host): // DNS rebinding
			err = fail.New(miniwatch.Forbidden, "with no API token, the daemon answers only to localhost; set --api-token to use another name")
		case crossOrigin.Check(r) != nil:
			err = fail.New(miniwatch.Forbidden, "writes from another origin are refused")
		case s.config.Token != "" && r.URL.Path != "/healthz" && !s.hasToken(r):
			// Basic makes a browser ask for the token, as the password.
			w.Header()["Www-Authenticate"] = []string{`Basic realm="miniwatch"`, "Bearer"}
			err = fail.New(miniwatch.NoToken, "send the API token as Authorization: Bearer, or as the password in a browser")
		case s.config.MinClient != "" && strings.HasPrefix(r.URL.Path, "/v1/") && !s.isNewEnough(r.Header.Get("X-Crosscue-Client")):
			err = fail.New(miniwatch.ClientTooOld, "send X-Crosscue-Client as platform/X.Y.Z, with version %s or later", s.config.MinClient)
		default:
			next.ServeHTTP(w, r)
			return
		}
		s.failJSON(w, r, err)
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback()
	}
	return strings.EqualFold(host, "localhost")
}

func (s *server) hasToken(r *http.Request) bool {
	_, given, _ := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = strings.TrimSpace(token)
	}
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(s.config.Token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

type version []uint64

// parseVersion reads a bare X.Y.Z.
func parseVersion(s string) (v version, ok bool) {
	for part := range strings.SplitSeq(s, ".") {
		n, err := strconv.ParseUint(part, 10, 64)
		if err != nil {
			return nil, false
		}
		v = append(v, n)
	}
	return v, len(v) == 3
}

// isNewEnough reads the header as Challenge Boards does.
func (s *server) isNewEnough(header string) bool {
	_, rest, _ := strings.Cut(header, "/")
	number, _, _ := strings.Cut(rest, "/")
	v, ok := parseVersion(number)
	return ok && slices.Compare(v, s.minClient) >= 0
}
