// Package contract describes what a crossword app needs of Crosshare, as a
// small data file, and reads responses as that app would.
//
// [Crosscue] is built in. [Read] takes an edited copy of it, so that the
// maintainer who mends an app can mend its contract too. Package canary holds
// what the app would show against what the site shows.
package contract

import (
	_ "embed" // for the built-in contract
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"
)

//go:embed crosscue.yaml
var crosscueText string

var crosscue = sync.OnceValue(func() *Contract {
	contract, err := Read(strings.NewReader(crosscueText))
	if err != nil {
		panic(err)
	}
	return contract
})

// Crosscue returns the contract of the Crosscue app.
func Crosscue() *Contract { return crosscue() }

// Contract is what one app needs. Make one with [Read] or [Crosscue]; any other
// can read nothing. It is safe for concurrent use.
type Contract struct {
	text  string
	rules rules
}

// Needs is the minis that a feature rests on. Its values combine with |.
type Needs uint8

// The needs.
const (
	// Today is the newest mini.
	Today Needs = 1 << iota
	// Past is the earlier minis, of this month and of others.
	Past
)

func (c *Contract) orEmpty() *Contract {
	if c == nil {
		return &Contract{}
	}
	return c
}

// Name returns the app's name.
func (c *Contract) Name() string { return c.orEmpty().rules.Name }

// String returns the text of the contract's file.
func (c *Contract) String() string { return c.orEmpty().text }

// Features returns the names of the features that have any of those needs.
func (c *Contract) Features(needs Needs) []string {
	var names []string
	for _, feature := range c.orEmpty().rules.Features {
		if Needs(feature.Needs)&needs != 0 {
			names = append(names, feature.Name)
		}
	}
	return names
}

// MaxRedirects returns how many redirects the app follows.
func (c *Contract) MaxRedirects() int { return int(c.orEmpty().rules.MaxRedirects) }

// ListingPath returns the path at which the app asks for the current month.
func (c *Contract) ListingPath(year int, month time.Month) string {
	return fillMonth(c.orEmpty().rules.Listing.Path, year, month)
}

// PastListingPath returns the path at which the app asks for an earlier month.
func (c *Contract) PastListingPath(year int, month time.Month) string {
	template := c.orEmpty().rules.Listing.PastPath
	if template == "" {
		return c.ListingPath(year, month)
	}
	return fillMonth(template, year, month)
}

// PuzPath returns the path at which the app asks for a puzzle's .puz file.
func (c *Contract) PuzPath(id string) string {
	return strings.ReplaceAll(c.orEmpty().rules.Puz.Path, "{id}", url.PathEscape(id))
}

func fillMonth(template string, year int, month time.Month) string {
	path := strings.ReplaceAll(template, "{year}", strconv.Itoa(year))
	path = strings.ReplaceAll(path, "{month}", strconv.Itoa(int(month)))
	path = strings.ReplaceAll(path, "{month0}", strconv.Itoa(int(month)-1))
	return strings.ReplaceAll(path, "{mm}", fmt.Sprintf("%02d", month))
}
