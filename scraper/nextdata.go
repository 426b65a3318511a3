package scraper

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

// A puzzle's page holds its solution, so the errors here name keys and types
// and quote no value.

const (
	dataSelector = "script#" + pagedata.ScriptID
	propsPath    = "props.pageProps"
)

// props returns the object that Next.js renders the page from.
func (d document) props() (gjson.Result, error) {
	script, ok := pagedata.Find(d.source)
	if !ok {
		return gjson.Result{}, fmt.Errorf("expected %s, found none in a page titled %.80q with %d scripts",
			dataSelector, d.title(), bytes.Count(d.source, []byte("<script")))
	}
	value, err := pagedata.Parse(script.Data)
	if err != nil {
		return gjson.Result{}, fmt.Errorf("expected JSON in %s, found %w", dataSelector, err)
	}
	for key := range strings.SplitSeq(propsPath, ".") {
		inner := member(value, key)
		if !inner.IsObject() {
			return gjson.Result{}, fmt.Errorf("expected %s in %s, found no object %s in %s",
				propsPath, dataSelector, key, pagedata.Describe(value))
		}
		value = inner
	}
	return value, nil
}

// member returns an object's value for a key. Like encoding/json, it ignores case.
func member(object gjson.Result, name string) gjson.Result {
	for key, value := range object.All() {
		if strings.EqualFold(key.Str, name) {
			return value
		}
	}
	return gjson.Result{}
}

// pageProps decodes the page's props.
func pageProps[T any](doc document) (T, error) {
	var decoded T
	props, err := doc.props()
	if err != nil {
		return decoded, err
	}
	err = json.Unmarshal([]byte(props.Raw), &decoded)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		found, _, _ := strings.Cut(mismatch.Value, " ") // a number is followed by its digits
		return decoded, fmt.Errorf("expected another type at %s.%s, found %s", propsPath, mismatch.Field, found)
	}
	if err != nil {
		return decoded, fmt.Errorf("expected the known JSON in %s, found some that cannot be decoded", dataSelector)
	}
	return decoded, nil
}

// describeProps lists the keys of the page's props, and those of its puzzle.
func describeProps(doc document) string {
	props, _ := doc.props() // described as nothing if there are none
	description := pagedata.Describe(props)
	if puzzle := member(props, "puzzle"); puzzle.Exists() {
		description += ", whose puzzle is " + pagedata.Describe(puzzle)
	}
	return description
}

// summary is what a listing and a puzzle's page both say of a puzzle.
type summary struct {
	ID         string  `json:"id"`
	Title      *string `json:"title"`
	AuthorName *string `json:"authorName"`
	Guest      string  `json:"guestConstructor"`
	Size       struct {
		Rows int `json:"rows"`
		Cols int `json:"cols"`
	} `json:"size"`
}

type profile struct {
	Name string `json:"n"`
}

// missing names the first value that the summary lacks, or returns "".
func (s summary) missing() string {
	switch {
	case !idPattern.MatchString(s.ID):
		return "id"
	case s.Title == nil:
		return "title"
	case s.AuthorName == nil:
		return "authorName"
	case s.Size.Rows <= 0:
		return "size.rows"
	case s.Size.Cols <= 0:
		return "size.cols"
	}
	return ""
}

// author returns the name that the site shows. Nothing may be missing.
func (s summary) author(p profile) string { return cmp.Or(s.Guest, p.Name, *s.AuthorName) }
