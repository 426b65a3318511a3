package web

import (
	"strings"
	"testing"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

const (
	withAPIToken  = "Authorization: Bearer sesame"
	withReadToken = "Authorization: Bearer reader"
	otherHost     = "Host: example.org"
)

func TestGuardsWithoutAToken(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.call(200, "GET /v1/status", "", "Host: LOCALHOST:1")
	s.call(200, "GET /v1/status", "", "Host: [::1]:8617")
	s.call(403, "GET /v1/status", "", "Host: localhost.example.org")
	s.call(403, "GET /metrics", "", otherHost, "Authorization: Bearer ")
	s.call(403, "POST /v1/results", s.solve(0), "Origin: http://example.org")
	s.call(403, "POST /run", "", "Sec-Fetch-Site: same-site")
	s.call(200, "POST /v1/canary/runs", "", "Origin: "+s.url)
	_, header := s.call(429, "POST /v1/canary/runs", "")
	Equal(t, "Retry-After", header.Get("Retry-After"), "60")
	Equal(t, "requests to Crosshare", len(s.Site.TakeRequests()), 4)
}

func TestGuardsWithAToken(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{Token: "sesame"})
	for _, path := range []string{"/", "/metrics", "/v1/status", "/v1/registry", "/puzzles/today", "/nothing"} {
		s.call(401, "GET "+path, "")
		s.call(401, "GET "+path, "", "Authorization: Bearer sesam")
	}
	s.call(200, "GET /healthz", "", otherHost)
	s.call(200, "GET /v1/status", "", "Authorization: bearer sesame", otherHost)
	s.call(200, "GET /", "", "Authorization: Basic OnNlc2FtZQ==")
	s.call(403, "POST /v1/outbox/flush", "", withAPIToken, "Origin: http://example.org")
}

func TestABrowserWithNoTokenLearnsNothing(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{Token: "sesame"})
	s.call(200, "GET /v1/puzzles/today", "", withAPIToken)

	page, header := s.call(401, "GET /puzzles/yesterday", "", "Accept: text/html")

	Contains(t, page, "This page needs the API token")
	Contains(t, header.Get("Www-Authenticate"), "Basic")
	lacks(t, page, "2026-12")
}

func TestTheReadTokenOpensOnlyTheRegistryAndTheMetrics(t *testing.T) {
	t.Parallel()
	opened := map[string]int{"GET /metrics": 200, "GET /v1/registry": 200, "GET /v1/registry/{day}": 404}
	fill := strings.NewReplacer("{day}", "2026-12-01", "{$}", "", "{", "", "}", "")
	for name, apiToken := range map[string]string{"with an API token": "sesame", "behind a proxy, with none": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, Config{Token: apiToken, ReadToken: "reader", MinClient: "1.0.0"})
			var all server
			for _, each := range append(all.apiRoutes(), all.pageRoutes()...) {
				status, isOpened := opened[each.pattern]
				switch {
				case isOpened:
					s.call(status, fill.Replace(each.pattern), "", withReadToken, otherHost)
					s.call(401, fill.Replace(each.pattern), "", "Authorization: Bearer reade", otherHost)
				case each.access != public:
					s.call(403, fill.Replace(each.pattern), "", withReadToken, otherHost)
				}
			}
			s.call(403, "POST /v1/registry", "", withReadToken, otherHost)
			s.call(403, "GET /v1/registry/2026-12-01/more", "", withReadToken, otherHost)
			Equal(t, "requests to Crosshare", len(s.Site.TakeRequests()), 0)
		})
	}
}

func TestWrongSettingsAreRefused(t *testing.T) {
	t.Parallel()
	_, err := New(nil, NewMetrics(), Config{Token: "sesame", ReadToken: "sesame"})
	Fails(t, err, "--read-token is the same as --api-token")
	lacks(t, err.Error(), "sesame")
	_, err = New(nil, NewMetrics(), Config{MinClient: "v1.4"})
	Fails(t, err, "bare version")
}

func TestMinimumClient(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{MinClient: "1.4.3"})
	for _, client := range []string{"", "ios/1.4.2", "9.0.0", "ios/v9.0.0", "ios/9.0.0-rc.1", "ios/9.0"} {
		body, _ := s.call(426, "GET /v1/widget", "", "X-Crosscue-Client: "+client)
		Contains(t, body, `"code":"client_too_old"`, "1.4.3 or later")
	}
	for _, client := range []string{"ios/1.4.3", "ios/1.10.0/extra"} {
		s.call(200, "GET /v1/widget", "", "X-Crosscue-Client: "+client)
	}
	evidence := "/runs/" + s.check("").ID + "/evidence"
	for _, path := range []string{"/", "/healthz", "/metrics", "/puzzles/today/file?format=puz", evidence} {
		s.get(path)
	}
}
