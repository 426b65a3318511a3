package issuer

import "time"

// Report is the result of one check. Whatever its text holds, it can mention
// nobody and forge no marker, and it is cut to fit GitHub's limit.
type Report struct {
	// ID must be unique: it is how a report that was filed is recognised.
	ID string `json:"id"`
	// At is when the check was made, by the clock of [Config.Now]. It defaults to the present.
	At      time.Time `json:"at"`
	Failing bool      `json:"failing"`
	// Diagnosis is equal for failures that are the same problem.
	Diagnosis string `json:"diagnosis,omitempty"`
	// Quiet reports are written only if their diagnosis is new.
	Quiet bool `json:"quiet,omitempty"`

	// Headline says who is hurt. It is shown first, in bold.
	Headline string `json:"headline,omitempty"`
	// Sections follow the headline, in order.
	Sections []Section `json:"sections,omitempty"`
	// Summary is the check's result in one line.
	Summary string `json:"summary"`
	// Detail is shown as code, for a failure. Under a headline it is folded away.
	Detail string `json:"detail,omitempty"`
	// DetailTitle names the folded detail. It defaults to "Stages".
	DetailTitle string `json:"detailTitle,omitempty"`
	// Link leads to the run that made the report.
	Link string `json:"link,omitempty"`
}

// Section is a titled part of a [Report]. One with no text and no links is left out.
type Section struct {
	Title string `json:"title"`
	// Text is shown as code.
	Text string `json:"text,omitempty"`
	// Links are listed below the text.
	Links []Link `json:"links,omitempty"`
}

// Link is an item of a [Section]. Unless URL is a plain http or https address,
// only Text is shown. Text defaults to URL.
type Link struct {
	Text string `json:"text"`
	URL  string `json:"url"`
}

func isFailure(report Report) bool { return report.Failing }
