package canary

import (
	"bytes"
	_ "embed" // for the shapes
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/pagedata"
)

// The shapes of the two pages' JSON, with the keys that matter most first.
var (
	//go:embed shapes/listing.json
	listingShapeText string
	//go:embed shapes/puzzle.json
	puzzleShapeText string

	listingShape = shippedShape(listingShapeText)
	puzzleShape  = shippedShape(puzzleShapeText)
)

// How the paths of Crosshare's three kinds of response begin.
const (
	listingPrefix = "/dailyminis/"
	pagePrefix    = "/crosswords/"
	exportPrefix  = "/api/puz/"
)

const absent = "absent"

// changes says how the responses so far differ from the baseline's. What the
// app reads comes first, and new keys come last.
func (c *crosshareCheck) changes() []evidence.Change {
	recording := c.visit.recorder.Recording()
	isExcused := func(address string) bool { return slices.Contains(c.excused, address) }
	gather := func(prefix string) (was, now answers) {
		return answersTo(c.config.Baseline, prefix, always), answersTo(recording, prefix, isExcused)
	}
	oldListings, listings := gather(listingPrefix)
	oldExports, exports := gather(exportPrefix)
	oldPages, pages := gather(pagePrefix)
	// A page's address lacks its slug whenever the cards cannot be read.
	pages.statuses = slices.DeleteFunc(pages.statuses, func(status int) bool { return status/100 == 3 })

	changes := slices.Concat(
		factChanges("listing", oldListings, listings, mediaType("text/html"), scriptTag, cardMarker),
		factChanges(".puz", oldExports, exports, mediaType("application/x-crossword"), puzSignature, puzHeader),
		listingShape().Changes(oldListings.pageData(), listings.pageData()),
		factChanges("puzzle page", oldPages, pages, mediaType("text/html"), scriptTag),
		puzzleShape().Changes(oldPages.pageData(), pages.pageData()),
	)
	return fewChanges(additionsLast(changes))
}

// additionsLast moves each new key to the end, unless it may be the new name of
// one that is gone.
func additionsLast(changes []evidence.Change) []evidence.Change {
	var first, last []evidence.Change
	for _, change := range changes {
		mayBeOldName := func(other evidence.Change) bool {
			return other.Now == absent && parentKey(other.Where) == parentKey(change.Where)
		}
		if change.Was == absent && !slices.ContainsFunc(changes, mayBeOldName) {
			last = append(last, change)
		} else {
			first = append(first, change)
		}
	}
	return append(first, last...)
}

func parentKey(where string) string { return where[:strings.LastIndexByte(where, '.')+1] }

// pageData returns the JSON of each page but a pack puzzle's, which has a shape of its own.
func (a answers) pageData() [][]byte {
	var documents [][]byte
	for _, exchange := range a.whole {
		script, ok := pagedata.Find(exchange.Body)
		if ok && !isPackData(script.Data) {
			documents = append(documents, script.Data)
		}
	}
	return documents
}

func isPackData(data []byte) bool {
	if !bytes.Contains(data, []byte(`"packId":"`)) {
		return false
	}
	props := gjson.GetBytes(data, "props.pageProps")
	return props.Get("packId").Exists() && !props.Get("puzzle").Exists()
}

var tagAttribute = regexp.MustCompile(`([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s>]*)`)

var scriptTag = fact{
	name:  "script tag",
	usual: pagedata.UsualTag,
	of: func(exchange evidence.Exchange) string {
		script, ok := pagedata.Find(exchange.Body)
		if !ok {
			return absent
		}
		if string(script.Tag) == pagedata.UsualTag {
			return pagedata.UsualTag
		}
		return tagAttribute.ReplaceAllStringFunc(string(script.Tag), withoutPassingValue)
	},
}

// withoutPassingValue drops a value that may differ each time, as a nonce does.
func withoutPassingValue(attribute string) string {
	name := tagAttribute.FindStringSubmatch(attribute)[1]
	if strings.EqualFold(name, "id") || strings.EqualFold(name, "type") {
		return attribute
	}
	return name + "=…"
}

var cardMarker = fact{
	name:  "data-showing-blog on the cards",
	usual: "present",
	of: func(exchange evidence.Exchange) string {
		if bytes.Contains(exchange.Body, []byte(" data-showing-blog")) {
			return "present"
		}
		return absent
	},
}

// The parts of a .puz header that are the same for every puzzle.
const (
	puzMagic      = "ACROSS&DOWN\x00"
	puzMagicAt    = 0x02
	puzVersionAt  = 0x18
	puzWidthAt    = 0x2c
	puzHeightAt   = 0x2d
	puzTypeAt     = 0x30
	puzStateAt    = 0x32
	puzHeaderSize = 0x34
)

var puzSignature = fact{
	name:  "signature",
	usual: "at byte 2",
	of: func(exchange evidence.Exchange) string {
		at := bytes.Index(exchange.Body, []byte(puzMagic))
		if at < 0 {
			return absent
		}
		return fmt.Sprint("at byte ", at)
	},
}

var puzHeader = fact{
	name:  "header",
	usual: `version "2.0", type 0x0001, state 0x0000`,
	of: func(exchange evidence.Exchange) string {
		file := fromPuzHeader(exchange.Body)
		if file == nil {
			return ""
		}
		return fmt.Sprintf("version %q, type %#04x, state %#04x", file[puzVersionAt:puzVersionAt+3],
			binary.LittleEndian.Uint16(file[puzTypeAt:]), binary.LittleEndian.Uint16(file[puzStateAt:]))
	},
}

// fromPuzHeader returns a body from the start of its .puz header, or nil if it has no whole one.
func fromPuzHeader(body []byte) []byte {
	start := bytes.Index(body, []byte(puzMagic)) - puzMagicAt
	if start < 0 || len(body) < start+puzHeaderSize {
		return nil
	}
	return body[start:]
}
