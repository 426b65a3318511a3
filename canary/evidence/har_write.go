package evidence

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/internal/base/version"
)

// unknownSize is HAR's way of saying that a size was not measured.
const unknownSize = -1

// Write writes the recording as HAR 1.2.
func (r *Recording) Write(w io.Writer) error {
	if r == nil {
		return fail.Usage("there is no recording to write")
	}
	if w == nil {
		return fail.Usage("there is nowhere to write the recording")
	}
	var file bytes.Buffer
	encoder := json.NewEncoder(&file)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(harFile{Log: r.harLog()}); err != nil {
		return err
	}
	if file.Len() > MaxSize {
		return fail.New(miniwatch.Unsupported, "the responses are too large for a HAR file of %d MiB", MaxSize>>20)
	}
	_, err := file.WriteTo(w)
	return err
}

func (r *Recording) harLog() *harLog {
	log := &harLog{
		Version: "1.2",
		Creator: harCreator{Name: "miniwatch", Version: version.Full()},
		Check:   &harCheck{Watch: r.Watch, Site: r.Site, Clock: r.At},
		Entries: []harEntry{},
	}
	for _, exchange := range r.Exchanges {
		log.Entries = append(log.Entries, exchange.harEntry())
	}
	return log
}

func (e Exchange) harEntry() harEntry {
	milliseconds := float64(e.Duration.Milliseconds())
	return harEntry{
		StartedAt: e.StartedAt,
		TimeMs:    milliseconds,
		Timings:   harTimings{Wait: milliseconds},
		Request: harRequest{
			Method:     http.MethodGet,
			URL:        e.URL,
			Query:      []harPair{},
			harMessage: newHARMessage(nil),
		},
		Response: harResponse{
			Status:      &e.Status,
			StatusText:  http.StatusText(e.Status),
			RedirectURL: e.Header.Get("Location"),
			Error:       e.Failure,
			harMessage:  newHARMessage(e.Header),
			Content:     e.harContent(),
		},
	}
}

func newHARMessage(header http.Header) harMessage {
	message := harMessage{
		HTTPVersion: "HTTP/1.1",
		Cookies:     []harPair{},
		Headers:     []harPair{},
		HeadersSize: unknownSize,
		BodySize:    unknownSize,
	}
	for _, name := range keptHeaders {
		for _, value := range header[name] {
			message.Headers = append(message.Headers, harPair{Name: name, Value: value})
		}
	}
	return message
}

func (e Exchange) harContent() harContent {
	content := harContent{Size: len(e.Body), MIMEType: e.Header.Get("Content-Type")}
	if utf8.Valid(e.Body) && !bytes.Contains(e.Body, []byte{0}) {
		content.Text = string(e.Body)
		return content
	}
	content.Encoding = "base64"
	content.Text = base64.StdEncoding.EncodeToString(e.Body)
	return content
}
