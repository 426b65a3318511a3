package scraper

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/miniwatch/miniwatch/internal/base/text"
)

const (
	nextDataSelector = "script#__NEXT_DATA__"
	// maxValues bounds memory, since a decoded value is far larger than its JSON.
	maxValues = 200_000
)

// pageProps decodes the data that Next.js leaves in each page.
func pageProps[T any](doc document) (T, error) {
	var data struct {
		Props struct {
			PageProps T `json:"pageProps"`
		} `json:"props"`
	}
	if doc.data == nil {
		return data.Props.PageProps, fmt.Errorf("expected %s, found none in %s", nextDataSelector, doc.describe())
	}
	if bytes.Count(doc.data, []byte(",")) > maxValues {
		return data.Props.PageProps, fmt.Errorf("expected at most %d values in %s, found more", maxValues, nextDataSelector)
	}
	if err := json.Unmarshal(doc.data, &data); err != nil {
		return data.Props.PageProps, fmt.Errorf("expected the known JSON in %s, found: %w", nextDataSelector, err)
	}
	return data.Props.PageProps, nil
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

func (s summary) complete() bool {
	return idPattern.MatchString(s.ID) && s.Title != nil && s.AuthorName != nil && s.Size.Rows > 0 && s.Size.Cols > 0
}

func (s summary) author(p profile) string { return cmp.Or(s.Guest, p.Name, *s.AuthorName) }

func describeProps(doc document) string {
	props, _ := pageProps[map[string]json.RawMessage](doc)
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(props)) {
		fields = append(fields, name+": "+text.Clip(string(props[name]), 200))
	}
	return excerpt([]byte("{" + strings.Join(fields, ", ") + "}"))
}
