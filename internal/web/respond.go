package web

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"strings"
)

const jsonType = "application/json"

// answer makes a handler of a use case.
func answer[T any](useCase func(*http.Request) (T, error)) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		body, err := useCase(r)
		if err != nil {
			return err
		}
		return sendJSON(w, r, http.StatusOK, body)
	}
}

func sendJSON[T any](w http.ResponseWriter, r *http.Request, status int, body T) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	send(w, r, status, jsonType, append(data, '\n'))
	return nil
}

// sendFile has a browser save the body under a name.
func sendFile(w http.ResponseWriter, r *http.Request, name, contentType string, body []byte) {
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	send(w, r, http.StatusOK, contentType, body)
}

// send writes a whole answer, or 304 if the caller has that body already.
func send(w http.ResponseWriter, r *http.Request, status int, contentType string, body []byte) {
	header := w.Header()
	header.Set("Cache-Control", "no-cache")
	if status == http.StatusOK && r.Method != http.MethodPost {
		digest := sha256.Sum256(body)
		etag := etagOf(digest[:])
		header.Set("Etag", etag)
		if callerHas(r, etag) {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the caller has left
}

// etagOf shortens the SHA-256 digest of a body.
func etagOf(digest []byte) string { return `"` + hex.EncodeToString(digest[:12]) + `"` }

func callerHas(r *http.Request, etag string) bool {
	held := r.Header.Get("If-None-Match")
	return held == "*" || strings.Contains(held, etag)
}
