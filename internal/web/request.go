package web

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// longestWrite bounds work that goes on after its caller has left.
const longestWrite = 5 * time.Minute

// detach returns a context for work that must not be cut short when the caller leaves.
func detach(r *http.Request) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(r.Context()), longestWrite)
}

// param returns a query parameter, or "".
func param(r *http.Request, name string) string { return r.URL.Query().Get(name) }

// isOn reads a switch such as ?all, ?all=1 or ?all=false.
func isOn(r *http.Request, name string) bool {
	on, err := strconv.ParseBool(param(r, name))
	if err != nil {
		return r.URL.Query().Has(name)
	}
	return on
}

// wholeNumber reads a parameter that is at least lowest. If it is absent, the result is otherwise.
func wholeNumber(r *http.Request, name string, lowest, otherwise int) (int, error) {
	typed := param(r, name)
	if typed == "" {
		return otherwise, nil
	}
	number, err := strconv.Atoi(typed)
	if err != nil || number < lowest {
		return 0, fail.Usage("%s must be a whole number from %d up, not %.20q", name, lowest, typed)
	}
	return number, nil
}
