package evidence

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
)

// ErrNotRecorded is the error for a request that a recording has no answer to.
var ErrNotRecorded = errors.New("the recording does not hold this request")

// RoundTrip answers a request as its last attempt was answered, with no network.
func (r *Recording) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		_ = req.Body.Close()
	}
	exchange, ok := r.Last(addressOf(req.URL))
	if !ok || req.Method != http.MethodGet {
		return nil, ErrNotRecorded
	}
	if exchange.Status == 0 {
		return nil, exchange.networkError()
	}
	var content io.Reader = bytes.NewReader(exchange.Body)
	if exchange.Failure != "" {
		content = io.MultiReader(content, failingReader{err: exchange.networkError()})
	}
	return &http.Response{
		StatusCode:    exchange.Status,
		Header:        keepHeaders(exchange.Header),
		Body:          io.NopCloser(content),
		ContentLength: -1,
		Request:       req,
	}, nil
}

// networkError gives a timeout back as one, so that a client can tell it as it did then.
func (e Exchange) networkError() error {
	if e.Failure == context.DeadlineExceeded.Error() {
		return context.DeadlineExceeded
	}
	return errors.New(e.Failure)
}

// ServeHTTP stands in for the recorded site. Where the network failed, it drops
// the connection. A request that was not recorded gets 502, since a 404 would
// put words in the site's mouth.
func (r *Recording) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if req.Method != http.MethodGet && req.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "a recording answers only GET and HEAD", http.StatusMethodNotAllowed)
		return
	}
	if r == nil {
		r = &Recording{}
	}
	exchange, ok := r.Last(r.Site + req.URL.RequestURI())
	if !ok {
		http.Error(w, ErrNotRecorded.Error(), http.StatusBadGateway)
		return
	}
	if exchange.Status == 0 {
		panic(http.ErrAbortHandler)
	}

	maps.Copy(w.Header(), keepHeaders(exchange.Header))
	// A recorded page is somebody else's, so a browser must not run it.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
	if path, onSite := strings.CutPrefix(exchange.Redirect(), r.Site+"/"); onSite {
		w.Header().Set("Location", localPath(path))
	}
	promised := len(exchange.Body)
	if exchange.Failure != "" {
		promised++ // so the client finds the body cut off
	}
	w.Header().Set("Content-Length", strconv.Itoa(promised))
	w.WriteHeader(exchange.Status)
	_, _ = w.Write(exchange.Body)
}

// localPath roots a path so that no client can take it for another host's.
func localPath(path string) string {
	if strings.HasPrefix(path, "/") {
		return "/./" + path
	}
	return "/" + path
}
