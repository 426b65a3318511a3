package app_test

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/internal/app/apptest"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// withHeartbeat returns a world whose heartbeat service answers through answer, and the pings that it gets.
func withHeartbeat(t *testing.T, path string, answer http.HandlerFunc) (*apptest.World, *[]string) {
	w := apptest.New(t, NewClock(RecordedAt).Now)
	var pings []string
	w.Network["ping.test"] = http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		pings = append(pings, r.URL.RequestURI())
		answer(out, r)
	})
	w.Config.Canary.HeartbeatURL = "http://ping.test" + path
	return w, &pings
}

func TestHeartbeatSpeaksEachServicesForm(t *testing.T) {
	t.Parallel()
	for path, want := range map[string][]string{
		"/secret?create=1": {"/secret?create=1", "/secret/fail?create=1"},
		"/api/push/secret?status=up&msg=OK": {
			"/api/push/secret?msg=OK&status=up",
			"/api/push/secret?msg=puzzle+degraded+%28markup%29&status=down",
		},
	} {
		w, pings := withHeartbeat(t, path, func(http.ResponseWriter, *http.Request) {})
		a := w.Open(t)
		apptest.Check(t, a)
		w.Site.SetMarkup(fixtures.PageChanged)
		apptest.Check(t, a)
		Equal(t, "pings", *pings, want)
	}
}

func TestHeartbeatIsRetried(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		statuses := []int{http.StatusBadGateway, http.StatusOK}
		w, pings := withHeartbeat(t, "/secret", func(out http.ResponseWriter, _ *http.Request) {
			out.WriteHeader(statuses[0])
			statuses = statuses[1:]
		})
		apptest.Check(t, w.Open(t))
		Equal(t, "pings", len(*pings), 2)
	})
}

func TestHeartbeatSecretStaysOutOfTheLog(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w, _ := withHeartbeat(t, "/hush-hush", func(out http.ResponseWriter, r *http.Request) {
			out.Header().Set("Location", "http://bad host"+r.URL.Path)
			out.WriteHeader(http.StatusFound)
		})
		var log strings.Builder
		w.Config.Logger = slog.New(slog.NewTextHandler(&log, nil))
		apptest.Check(t, w.Open(t))
		Contains(t, log.String(), "the heartbeat was not sent")
		Equal(t, "the secret in the log", strings.Contains(log.String(), "hush-hush"), false)
	})
}
