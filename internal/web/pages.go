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

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

// The pages have no script, so outside text could do nothing even if it got past the templates.
const pagePolicy = "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"stamp": text.Stamp, "relative": text.Relative, "stopwatch": text.Stopwatch, "count": text.Count,
		"clip": func(limit int, s string) string { return text.Clip(s, limit) }, "sentence": sentence,
	}).ParseFS(assets, "assets/*.html"))
})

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
}

func (s *server) frame(title string) frame { return frame{title, s.config.Demo, s.app.Now()} }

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

func (s *server) failPage(w http.ResponseWriter, r *http.Request, err error) {
	problem, status := s.classify(w, r, err)
	view := struct {
		frame
		*miniwatch.Problem
	}{s.frame(http.StatusText(status)), problem}
	if render(w, r, status, "error.html", view) != nil {
		s.failJSON(w, r, err)
	}
}
