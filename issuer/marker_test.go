package issuer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/issuer"
)

// releasedMarker returns a marker as version 0.1.0 writes it, for the report "r" with the diagnosis "a".
func releasedMarker(at time.Time, failing bool) string {
	const form = `<!-- miniwatch:check v1 {"report":"454349e422f05297","at":%q,"failing":%t,` +
		`"diagnosis":"ca978112ca1bbdca"} -->` + "\n"
	return fmt.Sprintf(form, at.UTC().Format(time.RFC3339), failing)
}

func releasedPost(at time.Time, failing bool) fixtures.Post {
	return fixtures.Post{Author: fixtures.GitHubUser, Body: releasedMarker(at, failing)}
}

func TestReleasedIssueCarriesOn(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Add(fixtures.Issue{Title: title, Post: releasedPost(time.Now(), true)})
		w.file("none 1", issuer.Report{ID: "r", At: time.Now(), Failing: true, Diagnosis: "a"})
		w.file("none 1", quiet("a"))
		w.file("closed 1", pass())
	})
}

func TestMarkerOnlyGainsFields(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.config.Reporter = "a secret host name"
		released := strings.TrimSuffix(releasedMarker(time.Now(), true), "} -->\n")
		w.file("opened 1", issuer.Report{ID: "r", At: time.Now(), Failing: true, Diagnosis: "a"})
		Equal(t, "starts as released", strings.HasPrefix(w.Issues()[0].Body, released), true)
		Equal(t, "names the reporter", strings.Contains(w.Issues()[0].Body, "secret"), false)
	})
}

func FuzzMarker(f *testing.F) {
	f.Add(releasedMarker(Time("2031-01-01T00:00:00Z"), true))
	f.Add(`<!-- miniwatch:check v9 {"at":"9999-12-31T23:59:59-23:59","failing":true,"note":true} -->` + "\r\n")
	f.Add(`<!-- miniwatch:check v1 {"at":7} -->`)
	f.Fuzz(func(t *testing.T, body string) {
		inWorld(t, func(t *testing.T, w *world) {
			post := fixtures.Post{Author: fixtures.ActionsBot, Body: body}
			w.Add(fixtures.Issue{Title: title, Post: post, Comments: []fixtures.Post{post}})
			w.file("commented 1", failure("a"))
			w.file("closed 1", pass())
		})
	})
}
