package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/app"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

// submitDays queues a result for each of that many days.
func (s *site) submitDays(days int) {
	var bodies []string
	for daysAgo := range days {
		bodies = append(bodies, s.solve(daysAgo))
	}
	s.call(202, "POST /v1/results", "["+strings.Join(bodies, ",")+"]")
}

func idsIn(body string) (ids []int64) {
	for _, entry := range Decode[app.Entries]([]byte(body)).Entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

func TestOutboxWholeAndInPages(t *testing.T) {
	t.Parallel()
	const entries = 1100 // more than a page of the store's own
	s := serve(t, Config{})
	s.submitDays(entries)
	whole := idsIn(s.get("/v1/outbox"))
	Equal(t, "entries, with no limit", len(whole), entries)

	var paged []int64
	pages := 0
	for next := "/v1/outbox?all&limit=500"; next != ""; pages++ {
		body, header := s.call(200, "GET "+next, "")
		paged = append(paged, idsIn(body)...)
		next, _, _ = strings.Cut(strings.TrimPrefix(header.Get("Link"), "<"), `>; rel="next"`)
	}
	Equal(t, "pages", pages, 3)
	Equal(t, "entries, page by page", paged, whole)
}

func TestOutboxETagFollowsTheEntries(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	s.Join(t, s.app)
	s.submitDays(2)
	_, header := s.call(200, "GET /v1/outbox?all", "")
	held := "If-None-Match: " + header.Get("ETag")
	s.call(304, "GET /v1/outbox?all", "", held)

	flushed, _ := s.call(200, "POST /v1/outbox/flush", "")

	Equal(t, "flushed", idsIn(flushed), []int64{1, 2})
	body, _ := s.call(200, "GET /v1/outbox?all", "", held)
	Contains(t, body, `"state":"delivered"`)
	Equal(t, "undelivered", s.get("/v1/outbox"), `{"entries":[]}`+"\n")
}

func TestAListThatFailsInMidStreamIsNoWholeAnswer(t *testing.T) {
	t.Parallel()
	failing := func(yield func(app.Entry, error) bool) {
		for id := range int64(1000) {
			yield(app.Entry{ID: id}, nil)
		}
		yield(app.Entry{}, errors.New("made-up damage"))
	}
	s := &server{app: newSite(t).Open(t)}
	streaming := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.streamEntries(w, r, failing)
	}))
	defer streaming.Close()

	resp, err := http.Get(streaming.URL)
	OK(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)

	Fails(t, err, "unexpected EOF")
	lacks(t, string(body), "]")
}

// leaveDuringDelivery sends a request, and hangs up once the Boards stand-in is called.
func (s *site) leaveDuringDelivery(route string) {
	ctx, hangUp := context.WithCancel(s.t.Context())
	defer hangUp()
	s.Boards.TakeRequests()
	go func() {
		if resp, err := http.DefaultClient.Do(s.request(route, "").WithContext(ctx)); err == nil {
			resp.Body.Close()
		}
	}()
	Eventually(s.t, "a delivery to begin", func() bool { return len(s.Boards.TakeRequests()) > 0 })
}

func TestAFlushOutlivesItsCaller(t *testing.T) {
	t.Parallel()
	for _, route := range []string{"POST /v1/outbox/flush", "POST /flush"} {
		s := serve(t, Config{})
		s.Join(t, s.app)
		s.submitDays(3)
		s.Boards.SetLatency(50 * time.Millisecond)

		s.leaveDuringDelivery(route)

		Eventually(t, "all to be delivered", func() bool {
			return Must(s.app.Results.Stats(t.Context())).Delivered == 3
		})
	}
}

func TestAResultIsKeptThoughItsCallerHasLeft(t *testing.T) {
	t.Parallel()
	s := serve(t, Config{})
	left, hangUp := context.WithCancel(t.Context())
	hangUp()
	handler := Must(New(s.app, NewMetrics(), Config{}))

	handler.ServeHTTP(httptest.NewRecorder(), s.request("POST /v1/results", s.solve(0)).WithContext(left))

	Equal(t, "queued", idsIn(s.get("/v1/outbox")), []int64{1})
}
