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

// mark is the state that a write left the issue in.
type mark struct {
	Report    string    `json:"report"` // the last one that the write covers
	At        time.Time `json:"at"`
	Failing   bool      `json:"failing"`
	Diagnosis string    `json:"diagnosis"`
}

func digest(s string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(s))) }

func (r Report) mark() mark { return mark{digest(r.ID), r.At.UTC(), r.Failing, digest(r.Diagnosis)} }

var markerPattern = regexp.MustCompile(`(?m)^<!-- miniwatch:([a-z]+) v\d+ (\{.*\}) -->\r?$`)

// readMark reads a marker of any version, since a later one only adds fields.
func (i *Issuer) readMark(body string) (m mark, ok bool) {
	match := markerPattern.FindStringSubmatch(body)
	ok = match != nil && match[1] == i.config.Topic && json.Unmarshal([]byte(match[2]), &m) == nil
	return m, ok
}

func (i *Issuer) compose(intro string, reports []Report) string {
	marker, _ := json.Marshal(reports[len(reports)-1].mark())
	return fmt.Sprintf("<!-- miniwatch:%s v%d %s -->\n", i.config.Topic, MarkerVersion, marker) + compose(intro, reports)
}
