package watch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/backoff"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
)

const (
	heartbeatTimeout  = 10 * time.Second
	heartbeatAttempts = 3
	maxRedirects      = 5
)

var heartbeatBackoff = backoff.Policy{First: time.Second, Max: 4 * time.Second}

// Heartbeat is an address to ping after each run, so that another service
// notices when the runs stop. The address is a secret: no error quotes it.
type Heartbeat struct {
	URL       string
	Transport http.RoundTripper
}

func (h Heartbeat) validate() error {
	if h.URL == "" {
		return nil
	}
	link, err := url.Parse(h.URL)
	if err != nil || !httpx.IsWeb(link) {
		return fail.Usage("the heartbeat address must be an http or https URL")
	}
	return nil
}

// addressFor returns what to ping for a run, in the form that the service at the address takes.
func (h Heartbeat) addressFor(run canary.Run) string {
	link, _ := url.Parse(h.URL) // validate has parsed it
	isUptimeKuma := strings.Contains(link.Path, "/api/push/")
	switch {
	case isUptimeKuma:
		query := link.Query()
		query.Set("status", "up")
		if run.Status != canary.Pass {
			query.Set("status", "down")
			query.Set("msg", run.Diagnosis())
		}
		link.RawQuery = query.Encode()
	case run.Status != canary.Pass:
		link = link.JoinPath("fail") // as Healthchecks takes it
	}
	return link.String()
}

func (h Heartbeat) send(ctx context.Context, run canary.Run) error {
	if h.URL == "" {
		return nil
	}
	address := h.addressFor(run)
	for attempt := 1; ; attempt++ {
		mayRetry, err := h.ping(ctx, address)
		if !mayRetry || attempt == heartbeatAttempts {
			return err
		}
		if clock.Sleep(ctx, heartbeatBackoff.Wait(attempt)) != nil {
			return err
		}
	}
}

func (h Heartbeat) ping(ctx context.Context, address string) (mayRetry bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return false, withoutAddress(err)
	}
	client := http.Client{Transport: h.Transport, CheckRedirect: followQuietly}
	resp, err := client.Do(req)
	if err != nil {
		return true, withoutAddress(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode < http.StatusMultipleChoices {
		return false, nil
	}
	isPassing := resp.StatusCode == http.StatusTooManyRequests || resp.StatusCode >= http.StatusInternalServerError
	return isPassing, fmt.Errorf("the service answered %d", resp.StatusCode)
}

// followQuietly follows a redirect without telling the next host where we came from.
func followQuietly(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	req.Header.Del("Referer")
	return nil
}

// withoutAddress keeps only the causes that are known to name no more than a
// host. Others, such as a bad redirect's, can quote the whole address.
func withoutAddress(err error) error {
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return cause
	}
	if cause, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return cause
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the service did not answer within %s", heartbeatTimeout)
	}
	return errors.New("the service's answer, or its redirect, could not be read")
}
