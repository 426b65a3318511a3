package issuer

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

// MarkerVersion is the version of the marker in each issue and comment.
const MarkerVersion = 1

// These keep a body well under GitHub's 65,536 characters.
const (
	maxDetail  = 12_000
	maxSummary = 150
	maxListed  = 60
	maxLink    = 500
)

// Report is the result of one check. Its text is shown as code, so it can
// mention nobody and forge no marker.
type Report struct {
	// ID must be unique: it is how a report that was filed is recognised.
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Failing bool      `json:"failing"`
	// Diagnosis is equal for failures that are the same problem.
	Diagnosis string `json:"diagnosis,omitempty"`
	// Quiet reports are written only if their diagnosis is new.
	Quiet   bool   `json:"quiet,omitempty"`
	Summary string `json:"summary"`
	Detail  string `json:"detail,omitempty"`
	// Link leads to the run that made the report.
	Link string `json:"link,omitempty"`
}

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

var plainLink = regexp.MustCompile(`^https?://[\w.:/-]+$`)

// compose writes reports as one text that ends in the state of the last.
func (i *Issuer) compose(intro string, reports []Report) string {
	last := reports[len(reports)-1]
	marker, _ := json.Marshal(last.mark())
	var body strings.Builder
	fmt.Fprintf(&body, "<!-- miniwatch:%s v%d %s -->\n", i.config.Topic, MarkerVersion, marker)
	if intro != "" {
		body.WriteString(intro + "\n\n")
	}
	if earlier := reports[:len(reports)-1]; len(earlier) > 0 {
		body.WriteString("These checks could not be reported at the time:\n\n")
		for n, report := range earlier {
			if skipped := len(earlier) - maxListed; n == 1 && skipped > 0 {
				fmt.Fprintf(&body, "- … and %d more\n", skipped)
			} else if n == 0 || n > skipped {
				fmt.Fprintf(&body, "- %s: %s\n", text.Stamp(report.At), code(report.Summary))
			}
		}
		body.WriteString("\n")
	}
	for _, report := range slices.Backward(reports) {
		if report.Failing {
			body.WriteString(text.Fence(text.Clip(report.Detail, maxDetail)) + "\n")
			break
		}
	}
	state := "Recovered"
	if last.Failing {
		state = "Failing"
	}
	fmt.Fprintf(&body, "**%s** as of %s: %s", state, text.Stamp(last.At), code(last.Summary))
	if len(last.Link) <= maxLink && plainLink.MatchString(last.Link) {
		fmt.Fprintf(&body, " ([run](%s))", last.Link)
	}
	return body.String() + "\n"
}

func code(s string) string {
	return "` " + strings.NewReplacer("`", "'", "<!--", "<! --").Replace(text.Line(text.Clip(s, maxSummary))) + " `"
}
