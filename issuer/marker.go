package issuer

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"time"
)

// MarkerVersion is the version of the marker in each issue and comment.
const MarkerVersion = 1

// mark is what a marker holds: the state that its write left the issue in.
type mark struct {
	// Report is a digest of the ID of the last report that the write covers.
	Report string `json:"report"`
	// At, Failing and Diagnosis are those of the latest check known at the
	// write. At is by GitHub's clock, and Diagnosis is a digest.
	At        time.Time `json:"at"`
	Failing   bool      `json:"failing"`
	Diagnosis string    `json:"diagnosis"`
	// Reporter is a digest of the name of whoever made that check, if they gave one.
	Reporter string `json:"reporter,omitempty"`
	// Note is set in a marker that was added to the body, as a comment was refused.
	Note bool `json:"note,omitempty"`

	// written is when GitHub took the post that holds the marker.
	written time.Time
}

func digest(s string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(s))) }

// markerStart is how each of our writes begins.
func (i *Issuer) markerStart() string { return "<!-- miniwatch:" + i.config.Topic + " " }

// marker returns m as a line that GitHub does not show.
func (i *Issuer) marker(m mark) string {
	m.At = m.At.UTC()
	fields, _ := json.Marshal(m) // its time is never after the present, so it cannot fail
	return fmt.Sprintf("%sv%d %s -->\n", i.markerStart(), MarkerVersion, fields)
}

var markerPattern = regexp.MustCompile(`(?m)^<!-- miniwatch:([a-z]+) v\d+ (\{.*\}) -->\r?$`)

// marksIn reads our topic's markers of any version, since a later one only adds fields.
func (i *Issuer) marksIn(body string) []mark {
	var marks []mark
	for _, match := range markerPattern.FindAllStringSubmatch(body, -1) {
		topic, fields := match[1], match[2]
		var m mark
		err := json.Unmarshal([]byte(fields), &m)
		if err == nil && topic == i.config.Topic {
			marks = append(marks, m)
		}
	}
	return marks
}

// writtenAt adds when a mark was written, and mends a time that a fast clock gave it.
func (m mark) writtenAt(written time.Time) mark {
	m.written = written
	if isAfterWrite(m.At, m.written) {
		m.At = m.written
	}
	return m
}
