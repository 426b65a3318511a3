package web

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func (s *server) registry(w http.ResponseWriter, r *http.Request) error {
	registry := s.app.Puzzles.Registry
	format := param(r, "format")
	switch strings.ToLower(format) {
	case "", "json":
		return answer(s.registryEntries)(w, r)
	case "csv":
		return sendRegistry(w, r, "text/csv; charset=utf-8", registry.WriteCSV)
	case "sql":
		return sendRegistry(w, r, "application/sql", registry.WriteSQL)
	default:
		return fail.Usage("unknown format %.20q; use json, csv or sql", format)
	}
}

func (s *server) registryEntries(r *http.Request) (app.RegistryEntries, error) {
	return s.app.Puzzles.Registry.List(r.Context(), param(r, "since"))
}

// A registryWriter writes the registry, from a typed month on, in one format.
type registryWriter func(ctx context.Context, w io.Writer, since string) error

func sendRegistry(w http.ResponseWriter, r *http.Request, contentType string, write registryWriter) error {
	var body bytes.Buffer
	if err := write(r.Context(), &body, param(r, "since")); err != nil {
		return err
	}
	send(w, r, http.StatusOK, contentType, body.Bytes())
	return nil
}

func (s *server) registryEntry(r *http.Request) (archive.RegistryEntry, error) {
	return s.app.Puzzles.Registry.Find(r.Context(), r.PathValue("day"))
}
