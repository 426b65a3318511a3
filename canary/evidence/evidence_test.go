package evidence_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "sunny")
	}))
	recorder := evidence.NewRecorder("weather", server.URL, time.Now())
	live := &http.Client{Transport: recorder.Wrap(http.DefaultTransport)}
	fmt.Println(get(live, server.URL+"/today"))
	server.Close()

	var file bytes.Buffer
	if err := recorder.Recording().Write(&file); err != nil {
		log.Fatal(err)
	}
	recording, err := evidence.Read(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(get(&http.Client{Transport: recording}, recording.Site+"/today"))
	// Output:
	// 200 "sunny"
	// 200 "sunny"
}

// get describes what a client gets for an address.
func get(client *http.Client, address string) string {
	resp, err := client.Get(address)
	if err != nil {
		return "no answer"
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return fmt.Sprintf("%d %q, cut off", resp.StatusCode, body)
	}
	return fmt.Sprintf("%d %q", resp.StatusCode, body)
}

const site = "http://site.test/base"

// outcomes is what each path of awkwardSite gives.
var outcomes = map[string]string{
	"/text?q=a%20b": `200 "<é>\r\n"`,
	"/binary":       `200 "\x00\xff"`,
	"/empty":        `204 ""`,
	"/moved":        `200 "\x00\xff"`,
	"/missing":      `404 "404 page not found\n"`,
	"/cut":          `200 "hal", cut off`,
	"/dropped":      "no answer",
}

func awkwardSite(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Set-Cookie", "session=secret")
	w.Header().Set("X-Api-Key", "secret")
	switch r.URL.Path {
	case "/base/text":
		fmt.Fprint(w, "<é>\r\n")
	case "/base/binary":
		fmt.Fprint(w, "\x00\xff")
	case "/base/empty":
		w.WriteHeader(http.StatusNoContent)
	case "/base/moved":
		http.Redirect(w, r, site+"/binary", http.StatusPermanentRedirect)
	case "/base/cut":
		w.Header().Set("Content-Length", "6")
		fmt.Fprint(w, "hal")
	case "/base/dropped":
		panic(http.ErrAbortHandler)
	default:
		http.NotFound(w, r)
	}
}

func record(t testing.TB) *evidence.Recording {
	recorder := evidence.NewRecorder("test", site, Time(RecordedAt))
	client := &http.Client{Transport: recorder.Wrap(fixtures.Network{"site.test": http.HandlerFunc(awkwardSite)})}
	for path, want := range outcomes {
		Equal(t, path, get(client, "http://me:secret@site.test/base"+path), want)
	}
	return recorder.Recording()
}

func asHAR(recording *evidence.Recording) string {
	var file strings.Builder
	if err := recording.Write(&file); err != nil {
		panic(err)
	}
	return file.String()
}

func read(file string) (*evidence.Recording, error) { return evidence.Read(strings.NewReader(file)) }

func TestARecordingAnswersAsTheSiteDid(t *testing.T) {
	t.Parallel()
	file := asHAR(record(t))
	Equal(t, "holds a secret", strings.Contains(file, "secret"), false)
	recording := Must(read(file))
	server := httptest.NewServer(recording)
	defer server.Close()
	// This client can reach nothing but the server, wherever it is redirected.
	direct := server.Client()
	direct.CheckRedirect = func(req *http.Request, _ []*http.Request) error {
		if "http://"+req.URL.Host != server.URL {
			return errors.New("redirected away")
		}
		return nil
	}

	for path, want := range outcomes {
		Equal(t, "replayed "+path, get(&http.Client{Transport: recording}, site+path), want)
		Equal(t, "served "+path, get(direct, server.URL+path), want)
	}
	Equal(t, "replayed", get(&http.Client{Transport: recording}, site+"/other"), "no answer")
	Contains(t, get(direct, server.URL+"/other"), "502", "does not hold")
}

func TestALongBodyPassesWholeAndIsRecordedAsTooLong(t *testing.T) {
	t.Parallel()
	long := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 11<<20)) })
	recorder := evidence.NewRecorder("test", site, time.Now())
	client := &http.Client{Transport: recorder.Wrap(fixtures.Network{"site.test": long})}
	resp, err := client.Get(site)
	OK(t, err)
	defer resp.Body.Close()
	Equal(t, "passed", Must(io.Copy(io.Discard, resp.Body)), 11<<20)
	Equal(t, "recorded", len(recorder.Recording().Exchanges[0].Body), evidence.MaxBody+1)
}

func TestAnyBodySurvivesBothForms(t *testing.T) {
	t.Parallel()
	Property(t, func(t *rapid.T) {
		recording := &evidence.Recording{Watch: "test", Site: site, At: Time(RecordedAt)}
		text := rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) })
		for _, body := range rapid.SliceOfN(rapid.OneOf(text, rapid.SliceOf(rapid.Byte())), 0, 3).Draw(t, "bodies") {
			recording.Exchanges = append(recording.Exchanges, evidence.Exchange{URL: site, Status: 200, Body: body})
		}
		var stored evidence.Recording
		if err := stored.UnmarshalBinary(Must(recording.MarshalBinary())); err != nil {
			t.Fatal(err)
		}
		for _, again := range []*evidence.Recording{&stored, Must(read(asHAR(recording)))} {
			for i, exchange := range recording.Exchanges {
				if !bytes.Equal(again.Exchanges[i].Body, exchange.Body) {
					t.Fatalf("got %q", again.Exchanges[i].Body)
				}
			}
		}
	})
}

func TestTheCompactForm(t *testing.T) {
	t.Parallel()
	recording := record(t)
	packed := Must(recording.MarshalBinary())
	var stored evidence.Recording
	OK(t, stored.UnmarshalBinary(packed))
	Equal(t, "as HAR", asHAR(&stored), asHAR(recording))
	Equal(t, "kind when cut off", miniwatch.KindOf(stored.UnmarshalBinary(packed[:len(packed)-1])), miniwatch.Corrupt)
}

func TestReadTakesAFileAsEditorsSaveIt(t *testing.T) {
	t.Parallel()
	file := asHAR(record(t))
	for name, saved := range map[string]string{
		"a byte order mark": "\ufeff" + file,
		"CRLF":              strings.ReplaceAll(file, "\n", "\r\n"),
		"UTF-16":            Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)),
	} {
		Equal(t, name, asHAR(Must(read(saved))), file)
	}
}

const browserHAR = `{"log": {"version": "1.2", "creator": {"name": "WebInspector"}, "pages": [], "entries": [
 {"startedDateTime": "2026-12-15T06:59:59.000-05:00", "request": {"method": "GET", "url": "https://ads.test/a.js"},
  "response": {"status": 200, "content": {"size": 1, "mimeType": "text/javascript", "text": ";"}}},
 {"startedDateTime": "2026-12-15T07:00:00.000-05:00", "time": 12.5, "_priority": "High",
  "request": {"method": "GET", "url": "https://site.test/a#top", "cookies": [{"name": "s", "value": "secret"}]},
  "response": {"status": 304, "_error": null, "content": {"size": 4, "mimeType": "text/html", "text": "page"},
   "headers": [{"name": "content-encoding", "value": "gzip"}, {"name": "set-cookie", "value": "secret"}]}},
 {"request": {"method": "GET", "url": "https://site.test/b"},
  "response": {"status": 302, "redirectURL": "/a", "content": {"size": 9}}},
 {"request": {"method": "GET", "url": "https://site.test/unsaved"},
  "response": {"status": 200, "content": {"size": 9}}},
 {"request": {"method": "GET", "url": "https://site.test/blocked"}, "response": {"status": 0}},
 {"request": {"method": "POST", "url": "https://site.test/a"}, "response": {"status": 500}},
 {"request": {"method": "GET", "url": "data:image/png;base64,AA=="}, "response": {"status": 200}}]}}`

func TestReadTakesABrowsersFile(t *testing.T) {
	t.Parallel()
	recording := Must(read(browserHAR))
	Equal(t, "site", recording.Site, "https://site.test")
	Equal(t, "clock", recording.At, Time(RecordedAt))
	Equal(t, "exchanges", len(recording.Exchanges), 4)
	Equal(t, "holds a secret", strings.Contains(asHAR(recording), "secret"), false)
	client := &http.Client{Transport: recording}
	for path, want := range map[string]string{
		"/a":       `200 "page"`,
		"/b":       `200 "page"`,
		"/unsaved": `200 "", cut off`,
		"/blocked": "no answer",
	} {
		Equal(t, path, get(client, recording.Site+path), want)
	}
}

func TestReadRefuses(t *testing.T) {
	t.Parallel()
	good := asHAR(record(t))
	with := func(old, replacement string) string { return strings.Replace(good, old, replacement, 1) }
	for says, file := range map[string]string{
		"line 1 is not JSON":   "",
		"is not JSON":          good[:len(good)/2],
		"after top-level":      good + good,
		"no log.entries":       `{"status":"pass"}`,
		"no GET request":       `{"log":{"entries":[]}}`,
		"wrong type":           with(`"status": 204`, `"status": "204"`),
		"no response.status":   with(`"status": 204`, `"code": 204`),
		"the status 2040":      with(`"status": 204`, `"status": 2040`),
		"not base64":           with(`"AP8="`, `"A?8="`),
		"only base64":          with(`"base64"`, `"gzip"`),
		"a time is not":        with(RecordedAt, "15/12/2026"),
		"when it was made":     with(`"clock"`, `"clocks"`),
		"the site's address":   with(site, "site.test"),
		"not a GET request to": with(site+"/empty", "http://other.test/"),
		"objects":              strings.Repeat("{", 1_000_001),
	} {
		_, err := read(file)
		Fails(t, err, says, "canary --record")
		Equal(t, says, miniwatch.KindOf(err), miniwatch.Invalid)
	}
}

func TestNilAndZeroValues(t *testing.T) {
	t.Parallel()
	for _, recording := range []*evidence.Recording{nil, {}} {
		Equal(t, "replayed", get(&http.Client{Transport: recording}, site), "no answer")
		answer := httptest.NewRecorder()
		recording.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/", nil))
		Equal(t, "served", answer.Code, http.StatusBadGateway)
	}
	var none *evidence.Recording
	Fails(t, none.Write(io.Discard), "no recording")
	Fails(t, new(evidence.Recording).Write(nil), "nowhere")
	Fails(t, none.UnmarshalBinary(nil), "no recording")
	_, err := evidence.Read(nil)
	Fails(t, err, "no HAR file")
	for _, recorder := range []*evidence.Recorder{nil, {}} {
		Equal(t, "passed on", get(&http.Client{Transport: recorder.Wrap(none)}, site), "no answer")
		Equal(t, "watch", recorder.Recording().Watch, "")
	}
	for _, shape := range []*evidence.Shape{nil, {}} {
		Equal(t, "changes", shape.Changes(nil, nil), nil)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(asHAR(record(f)))
	f.Add(browserHAR)
	f.Fuzz(func(t *testing.T, file string) {
		recording, err := read(file)
		if err != nil {
			Equal(t, "kind", miniwatch.KindOf(err), miniwatch.Invalid)
			return
		}
		written := asHAR(recording)
		Equal(t, "written again", asHAR(Must(read(written))), written)
	})
}

func FuzzUnmarshalBinary(f *testing.F) {
	f.Add(Must(record(f).MarshalBinary()))
	f.Fuzz(func(t *testing.T, packed []byte) {
		if err := new(evidence.Recording).UnmarshalBinary(packed); err != nil {
			Equal(t, "kind", miniwatch.KindOf(err), miniwatch.Corrupt)
		}
	})
}
