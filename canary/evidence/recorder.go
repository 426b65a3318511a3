package evidence

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

// MaxBody is the longest body that is recorded whole. Of a longer one a byte
// more is kept, so that a replay finds it too long as well.
const MaxBody = 10 << 20

// Recorder makes a [Recording]. It is safe for concurrent use.
type Recorder struct {
	mu        sync.Mutex
	recording Recording
	started   time.Time // on the system's clock
}

// NewRecorder begins a recording of a site, whose clock stands at now.
func NewRecorder(watch, site string, now time.Time) *Recorder {
	return &Recorder{
		recording: Recording{Watch: watch, Site: site, At: now.UTC()},
		started:   time.Now(),
	}
}

// Wrap returns a transport that records each GET request that it passes to
// next, which defaults to [http.DefaultTransport].
func (r *Recorder) Wrap(next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return httpx.Transport(func(req *http.Request) (*http.Response, error) {
		if r == nil || req.Method != http.MethodGet {
			return next.RoundTrip(req)
		}
		return r.record(next, req)
	})
}

// Recording returns what has been recorded so far.
func (r *Recorder) Recording() *Recording {
	if r == nil {
		return &Recording{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	snapshot := r.recording
	snapshot.Exchanges = slices.Clone(snapshot.Exchanges)
	return &snapshot
}

func (r *Recorder) record(next http.RoundTripper, req *http.Request) (*http.Response, error) {
	start := time.Now()
	exchange := Exchange{URL: addressOf(req.URL), Header: http.Header{}}
	resp, err := next.RoundTrip(req)
	if err != nil {
		exchange.Failure = err.Error()
		r.add(exchange, start)
		return nil, err
	}
	exchange.Status = resp.StatusCode
	exchange.Header = keepHeaders(resp.Header)
	exchange.Body, err = io.ReadAll(io.LimitReader(resp.Body, MaxBody+1))
	var rest io.Reader = resp.Body
	if err != nil {
		exchange.Failure = err.Error()
		rest = failingReader{err: err}
	}
	r.add(exchange, start)
	resp.Body = body{Reader: io.MultiReader(bytes.NewReader(exchange.Body), rest), Closer: resp.Body}
	return resp, nil
}

func (r *Recorder) add(exchange Exchange, start time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	exchange.StartedAt = r.recording.At.Add(start.Sub(r.started)).Truncate(time.Millisecond)
	exchange.Duration = time.Since(start).Truncate(time.Millisecond)
	r.recording.Exchanges = append(r.recording.Exchanges, exchange)
}

type body struct {
	io.Reader
	io.Closer
}

// failingReader is the end of a body that the network cut off.
type failingReader struct {
	err error
}

func (f failingReader) Read([]byte) (int, error) { return 0, f.err }
