package web

import (
	"bytes"
	"html/template"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/watch"
	"github.com/miniwatch/miniwatch/scraper"
)

// The pages have no script, so outside text could do nothing even if it got past the templates.
const pagePolicy = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; " +
	"base-uri 'none'; frame-ancestors 'none'"

// templates are parsed on first use, which spares the memory of a daemon whose pages nobody opens.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(templateFuncs).ParseFS(assets, "assets/*.html"))
})

var templateFuncs = template.FuncMap{
	"clip":      func(limit int, s string) string { return text.Clip(s, limit) },
	"count":     text.Count,
	"lines":     text.Lines,
	"plural":    plural,
	"sentence":  sentence,
	"stopwatch": text.Stopwatch,

	"exact":    func(t time.Time) string { return t.UTC().Format("Mon 2006-01-02 15:04:05 UTC") },
	"month":    func(layout string, m scraper.Month) string { return m.Day(1).Start().Format(layout) },
	"relative": text.Relative,
	"span":     text.Span,
	"stamp":    text.Stamp,

	"notes":     watch.Notes,
	"incidents": incidentsViewOf,
	"timeline":  timelineViewOf,
}

// plural is the noun for a number that is shown apart from it.
func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// sentence dresses an error message as one.
func sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(s[size:], ".") + "."
}

// frame is what every page has.
type frame struct {
	Title string
	Demo  bool
	Now   time.Time
	// Reload, if set, is an address that the browser loads in a moment.
	Reload string
}

func (s *server) frame(title string) frame {
	return frame{Title: title, Demo: s.demo, Now: s.app.Now()}
}

func render[T any](w http.ResponseWriter, r *http.Request, status int, name string, view T) error {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name, view); err != nil {
		return err
	}
	w.Header().Set("Content-Security-Policy", pagePolicy)
	w.Header().Set("Referrer-Policy", "same-origin")
	send(w, r, status, "text/html; charset=utf-8", page.Bytes())
	return nil
}
