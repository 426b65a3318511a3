package evidence

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// maxObjects bounds memory, since a decoded entry is far larger than "{}".
const maxObjects = 1_000_000

// Read reads a HAR file, ours or a browser's. Of a browser's it keeps the GET
// requests to the site of the first page, and takes the clock from that page.
// A file that it cannot use gives an error of the kind [miniwatch.Invalid].
func Read(r io.Reader) (*Recording, error) {
	if r == nil {
		return nil, fail.Usage("there is no HAR file to read")
	}
	data, err := io.ReadAll(io.LimitReader(text.Decode(r), MaxSize+1))
	if err != nil {
		return nil, err
	}
	log, err := decodeHAR(data)
	if err != nil {
		return nil, invalidHAR(err)
	}
	recording, err := log.recording()
	if err != nil {
		return nil, invalidHAR(err)
	}
	return recording, nil
}

func invalidHAR(cause error) error {
	return fail.New(miniwatch.Invalid,
		"not a HAR file that can be replayed: %w; make one with `miniwatch canary --record FILE`", cause)
}

func decodeHAR(data []byte) (*harLog, error) {
	if len(data) > MaxSize || bytes.Count(data, []byte("{")) > maxObjects {
		return nil, fmt.Errorf("it has over %d MiB, or over %d objects", MaxSize>>20, maxObjects)
	}
	var file harFile
	err := json.Unmarshal(data, &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d is not JSON (%w)", line, err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.ReplaceAll(mismatch.Field, "harMessage.", "") // which is no key of the file
		return nil, fmt.Errorf("%q has the wrong type", field)
	}
	if _, ok := errors.AsType[*time.ParseError](err); ok {
		return nil, errors.New("a time is not of the form 2026-12-15T12:00:00Z")
	}
	if err != nil {
		return nil, err
	}
	if file.Log == nil || file.Log.Entries == nil {
		return nil, errors.New("it has no log.entries")
	}
	return file.Log, nil
}

func (l *harLog) recording() (*Recording, error) {
	check, err := l.check()
	if err != nil {
		return nil, err
	}
	site, err := httpx.ParseRoot(check.Site)
	if err != nil {
		return nil, fmt.Errorf("the site's address: %w", err)
	}
	if check.Clock.IsZero() {
		return nil, errors.New("it does not say when it was made")
	}
	recording := &Recording{Watch: check.Watch, Site: site.String(), At: check.Clock.UTC()}
	for i, entry := range l.Entries {
		link, err := url.Parse(entry.Request.URL)
		isWanted := err == nil && entry.isGet() && httpx.SameOrigin(link, site)
		if !isWanted && l.Check != nil {
			return nil, fmt.Errorf("entry %d is not a GET request to %s", i+1, site)
		}
		if !isWanted {
			continue
		}
		body, err := entry.Response.Content.body()
		if err != nil {
			return nil, fmt.Errorf("entry %d %w", i+1, err)
		}
		exchange, err := entry.exchange(addressOf(link), body)
		if err != nil {
			return nil, fmt.Errorf("entry %d %w", i+1, err)
		}
		recording.Exchanges = append(recording.Exchanges, exchange)
	}
	return recording, nil
}

// check returns what our own file says of itself, or the like for a browser's.
func (l *harLog) check() (*harCheck, error) {
	if l.Check != nil {
		return l.Check, nil
	}
	var first *harCheck
	for _, entry := range l.Entries {
		link, err := url.Parse(entry.Request.URL)
		if err != nil || !httpx.IsWeb(link) || !entry.isGet() {
			continue
		}
		check := &harCheck{Site: link.Scheme + "://" + link.Host, Clock: entry.StartedAt}
		if strings.HasPrefix(entry.Response.Content.MIMEType, "text/html") {
			return check, nil
		}
		if first == nil {
			first = check
		}
	}
	if first == nil {
		return nil, errors.New("it has no GET request to a web site")
	}
	return first, nil
}

func (e harEntry) isGet() bool { return strings.EqualFold(e.Request.Method, http.MethodGet) }

func (e harEntry) exchange(address string, body []byte) (Exchange, error) {
	response := e.Response
	if response.Status == nil {
		return Exchange{}, errors.New("has no response.status")
	}
	exchange := Exchange{
		URL:       address,
		StartedAt: e.StartedAt.UTC(),
		Duration:  time.Duration(e.TimeMs) * time.Millisecond,
		Status:    *response.Status,
		Header:    response.header(),
		Body:      body,
		Failure:   response.Error,
	}
	bodyIsMissing := len(body) == 0 && response.Content.Size > 0
	switch {
	case exchange.Status > 999:
		return Exchange{}, fmt.Errorf("has the status %d", exchange.Status)
	case exchange.Status < http.StatusOK:
		// Browsers write 0 or -1 for no answer, and 101 for a socket.
		exchange.Status = 0
		if exchange.Failure == "" {
			exchange.Failure = "the recording holds no answer to this request"
		}
	case exchange.Status == http.StatusNotModified && len(body) > 0:
		exchange.Status = http.StatusOK // a browser gives the body from its cache
	case bodyIsMissing && exchange.Redirect() == "":
		exchange.Failure = "the recording was saved without this response's content"
	}
	return exchange, nil
}

func (r harResponse) header() http.Header {
	header := http.Header{}
	for _, pair := range r.Headers {
		header.Add(pair.Name, pair.Value)
	}
	if header.Get("Location") == "" && r.RedirectURL != "" {
		header.Set("Location", r.RedirectURL)
	}
	return keepHeaders(header)
}

func (c harContent) body() ([]byte, error) {
	switch strings.ToLower(c.Encoding) {
	case "":
		return []byte(c.Text), nil
	case "base64":
		body, err := base64.StdEncoding.DecodeString(c.Text)
		if err != nil {
			return nil, fmt.Errorf("has content that is not base64 (%w)", err)
		}
		return body, nil
	}
	return nil, fmt.Errorf("has content in the encoding %.20q, where only base64 is known", c.Encoding)
}
