package canary

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

// maxRelayed is how many requests the site may get on a command's behalf,
// retries and redirects included.
const maxRelayed = 10

var errTooManyRequests = fail.New(miniwatch.Internal,
	"it needs more than %d requests beyond the check's own; have it ask for less", maxRelayed)

// relay is the server on loopback that stands in for Crosshare while a command runs.
type relay struct {
	url    string
	server *http.Server
	cancel context.CancelFunc

	// mu lets one request at a time use the visit.
	mu       sync.Mutex
	visit    visit
	sent     int
	wasAsked bool
	// trouble is the first failure of our own that the command met.
	trouble error
}

func startRelay(ctx context.Context, checkVisit *visit) (*relay, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	r := &relay{url: "http://" + listener.Addr().String(), cancel: cancel, visit: *checkVisit}
	r.visit.client = checkVisit.client.WithTransport(r.ration)
	r.server = &http.Server{
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if req.Method == http.MethodGet || req.Method == http.MethodHead {
				r.fetch(ctx, req.URL.RequestURI())
			}
			r.visit.recorder.Recording().ServeHTTP(w, req)
		}),
	}
	go func() { _ = r.server.Serve(listener) }() // it ends when stop closes the server
	return r, nil
}

// fetch sees to it that the recording has an answer for path, if it can be had.
func (r *relay) fetch(ctx context.Context, path string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	r.wasAsked = true
	if r.sent == maxRelayed && !r.visit.hasAsked(path) {
		r.noteTrouble(errTooManyRequests)
		return
	}
	_, err := r.visit.follow(ctx, path)
	// A request that the command left behind had no part in its verdict.
	if ctx.Err() == nil {
		r.noteTrouble(err)
	}
}

func (r *relay) noteTrouble(err error) {
	if r.trouble == nil {
		r.trouble = err
	}
}

// ration returns a transport that sends no more than maxRelayed requests. It
// runs within fetch, which holds the lock.
func (r *relay) ration(next http.RoundTripper) http.RoundTripper {
	return httpx.Transport(func(req *http.Request) (*http.Response, error) {
		if r.sent == maxRelayed {
			return nil, errTooManyRequests
		}
		r.sent++
		return next.RoundTrip(req)
	})
}

// stop ends the relay, and returns its trouble.
func (r *relay) stop() error {
	r.cancel()
	_ = r.server.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.trouble
}
