package canary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/backoff"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/httpx"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/base/version"
)

// BoardsWatch is the name of the [Boards] check in its recordings.
const BoardsWatch = "boards"

const (
	retentionPath   = "/health/retention"
	boardsAttempts  = 3
	boardsTimeout   = 10 * time.Second
	boardsRedirects = 5
)

var (
	boardsRetryWaits = backoff.Policy{First: 250 * time.Millisecond, Max: 500 * time.Millisecond}
	retentionShape   = shippedShape(`{"lastPurgeAt": "string or null", "lastReconcileAt": "string or null"}`)
)

// Boards checks that a Challenge Boards server is up, and that its two daily
// maintenance jobs still run. It makes one request, which needs no token.
type Boards struct {
	// URL is the server's address.
	URL string
	// MaxAge is how long ago each job may last have run. It defaults to [DefaultMaxAge].
	MaxAge time.Duration
	// Transport defaults to [http.DefaultTransport], and Now to [time.Now].
	Transport http.RoundTripper
	Now       func() time.Time
	// Baseline, if set, is the evidence of the last pass, to find changes against.
	Baseline *evidence.Recording
}

// Check has three stages: health, purge and reconcile.
func (b Boards) Check(ctx context.Context) Verdict { return b.check(ctx, boardsAttempts) }

// Replay makes the check on a recording's responses and clock, with no network.
// It does not use URL, Transport or Now.
func (b Boards) Replay(ctx context.Context, recording *evidence.Recording) (Verdict, error) {
	if err := checkReplayable(recording, BoardsWatch); err != nil {
		return Verdict{}, err
	}
	b.URL = recording.Site
	b.Transport = recording
	b.Now = func() time.Time { return recording.At }
	return b.check(ctx, 1), nil
}

func (b Boards) check(ctx context.Context, attempts int) Verdict {
	root, err := httpx.ParseRoot(b.URL)
	if err != nil {
		return wrongCall("the Challenge Boards address: " + err.Error())
	}
	now := clock.OrSystem(b.Now)()
	recorder := evidence.NewRecorder(BoardsWatch, root.String(), now)
	client := &http.Client{Transport: recorder.Wrap(b.Transport), CheckRedirect: stayOnServer, Timeout: boardsTimeout}
	check := &boardsCheck{
		url:      root.String() + retentionPath,
		client:   client,
		attempts: attempts,
		now:      now,
		maxAge:   cmp.Or(b.MaxAge, DefaultMaxAge),
	}
	verdict := RunSteps(ctx,
		Step{Name: "health", Run: check.health},
		Step{Name: "purge", Run: check.job(&check.lastPurge)},
		Step{Name: "reconcile", Run: check.job(&check.lastReconcile)},
	)
	verdict.Evidence = recorder.Recording()
	verdict.Changes = boardsChanges(b.Baseline, verdict.Evidence)
	return verdict
}

func stayOnServer(req *http.Request, via []*http.Request) error {
	if httpx.SameOrigin(req.URL, via[0].URL) && len(via) <= boardsRedirects {
		return nil
	}
	return http.ErrUseLastResponse
}

// boardsCheck holds what the first stage leaves for the others.
type boardsCheck struct {
	url      string
	client   *http.Client
	attempts int
	now      time.Time
	maxAge   time.Duration

	understood bool
	// These are zero for a job that has never run.
	lastPurge, lastReconcile time.Time
}

func (c *boardsCheck) health(ctx context.Context) (string, error) {
	answer := c.ask(ctx)
	for failures := 1; failures < c.attempts && answer.mayPass(); failures++ {
		if err := clock.Sleep(ctx, boardsRetryWaits.Wait(failures)); err != nil {
			break
		}
		answer = c.ask(ctx)
	}
	if answer.err != nil {
		return "", c.blame(answer.status, answer.err)
	}
	if err := c.readTimes(answer.body); err != nil {
		return "", c.blame(answer.status, fail.Mark(miniwatch.Markup, err))
	}
	c.understood = true
	return "the server says when its jobs last ran", nil
}

func (c *boardsCheck) blame(status int, err error) error {
	return &requestError{url: c.url, status: status, err: fmt.Errorf("%w (GET %s)", err, c.url)}
}

// boardsAnswer is what came of one attempt.
type boardsAnswer struct {
	status      int
	body        []byte
	asksForWait bool
	err         error
}

func (a boardsAnswer) mayPass() bool {
	return errors.Is(a.err, miniwatch.Unreachable) && !a.asksForWait
}

func (c *boardsCheck) ask(ctx context.Context) boardsAnswer {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.url, nil)
	if err != nil {
		return boardsAnswer{err: fail.Mark(miniwatch.Internal, err)}
	}
	req.Header.Set("User-Agent", "miniwatch/"+version.Full())
	resp, err := c.client.Do(req)
	if err != nil {
		return boardsAnswer{err: noAnswer(err)}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, evidence.MaxBody))
	if err != nil {
		return boardsAnswer{err: noAnswer(err)}
	}
	answer := boardsAnswer{
		status:      resp.StatusCode,
		body:        body,
		asksForWait: resp.StatusCode == http.StatusTooManyRequests || resp.Header.Get("Retry-After") != "",
	}
	if resp.StatusCode != http.StatusOK {
		answer.err = fail.New(kindOfStatus(resp.StatusCode), "expected status 200, found %d", resp.StatusCode)
	}
	return answer
}

func noAnswer(err error) error {
	return fail.New(miniwatch.Unreachable, "expected an answer from Challenge Boards, found: %w", httpx.Cause(err))
}

func (c *boardsCheck) readTimes(body []byte) error {
	document, err := pagedata.Parse(body)
	if err != nil {
		return fmt.Errorf("expected JSON, found %w", err)
	}
	c.lastPurge, err = readJobTime(document, "lastPurgeAt")
	if err != nil {
		return err
	}
	c.lastReconcile, err = readJobTime(document, "lastReconcileAt")
	return err
}

func readJobTime(document gjson.Result, key string) (time.Time, error) {
	value := document.Get(key)
	switch pagedata.TypeOf(value) {
	case pagedata.Null:
		return time.Time{}, nil
	case pagedata.Absent:
		return time.Time{}, fmt.Errorf("expected the key %s, found %s", key, pagedata.Describe(document))
	}
	lastRun, err := time.Parse(time.RFC3339, value.Str)
	if err != nil {
		return time.Time{}, fmt.Errorf("expected an RFC 3339 time or null at %s, found %.40s", key, value.Raw)
	}
	return lastRun, nil
}

// job returns the stage that judges one job, once health has set *lastRun.
func (c *boardsCheck) job(lastRun *time.Time) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		var found string
		switch {
		case !c.understood:
			return "", Skip("needs the server's answer")
		case lastRun.IsZero():
			found = "that it has never run"
		case clock.Ahead(*lastRun, c.now):
			found = "a time in the future, " + text.Stamp(*lastRun) + ", which proves nothing; check both clocks"
		case c.now.Sub(*lastRun) > c.maxAge:
			found = "that it last ran " + text.Relative(*lastRun, c.now) + ", on " + text.Stamp(*lastRun)
		default:
			return "it last ran on " + text.Stamp(*lastRun), nil
		}
		stale := fail.New(miniwatch.Stale, "expected a run within %g hours, found %s", c.maxAge.Hours(), found)
		return "", c.blame(http.StatusOK, stale)
	}
}

func boardsChanges(baseline, recording *evidence.Recording) []evidence.Change {
	was := answersTo(baseline, retentionPath, always)
	now := answersTo(recording, retentionPath, never)
	changes := factChanges(retentionPath, was, now, mediaType("application/json"))
	return fewChanges(append(changes, retentionShape().Changes(was.bodies(), now.bodies())...))
}

func (a answers) bodies() [][]byte {
	var bodies [][]byte
	for _, exchange := range a.whole {
		bodies = append(bodies, exchange.Body)
	}
	return bodies
}
