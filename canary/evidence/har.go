package evidence

import "time"

// MaxSize is the largest HAR file that is read or written.
const MaxSize = 64 << 20

// The types here are HAR 1.2. Its own rule is that a field which it does not
// define begins with an underscore.

type harFile struct {
	Log *harLog `json:"log"`
}

type harLog struct {
	Version string     `json:"version"`
	Creator harCreator `json:"creator"`
	Check   *harCheck  `json:"_miniwatch,omitempty"`
	Entries []harEntry `json:"entries"`
}

type harCreator struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type harCheck struct {
	Watch string    `json:"watch"`
	Site  string    `json:"site"`
	Clock time.Time `json:"clock"`
}

type harEntry struct {
	StartedAt time.Time   `json:"startedDateTime"`
	TimeMs    float64     `json:"time"`
	Request   harRequest  `json:"request"`
	Response  harResponse `json:"response"`
	Cache     struct{}    `json:"cache"`
	Timings   harTimings  `json:"timings"`
}

type harTimings struct {
	Send    float64 `json:"send"`
	Wait    float64 `json:"wait"`
	Receive float64 `json:"receive"`
}

// harMessage is what a request and a response both have.
type harMessage struct {
	HTTPVersion string    `json:"httpVersion"`
	Cookies     []harPair `json:"cookies"`
	Headers     []harPair `json:"headers"`
	HeadersSize int       `json:"headersSize"`
	BodySize    int       `json:"bodySize"`
}

type harRequest struct {
	Method string    `json:"method"`
	URL    string    `json:"url"`
	Query  []harPair `json:"queryString"`
	harMessage
}

type harResponse struct {
	Status      *int   `json:"status"`
	StatusText  string `json:"statusText"`
	RedirectURL string `json:"redirectURL"`
	// Error is where Chrome, too, says how the network failed.
	Error string `json:"_error,omitempty"`
	harMessage
	Content harContent `json:"content"`
}

type harContent struct {
	Size     int    `json:"size"`
	MIMEType string `json:"mimeType"`
	Encoding string `json:"encoding,omitempty"`
	Text     string `json:"text"`
}

type harPair struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}
