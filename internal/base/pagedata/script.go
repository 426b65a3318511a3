// Package pagedata finds the JSON that Next.js leaves in a page, and describes
// JSON by its keys and types alone, since its values can be a puzzle's answers.
package pagedata

import (
	"bytes"

	"golang.org/x/net/html"
)

// ScriptID is the id of the script that holds a page's data.
const ScriptID = "__NEXT_DATA__"

// UsualTag is how Next.js opens that script.
const UsualTag = `<script id="` + ScriptID + `" type="application/json">`

// Script is the element that holds a page's data.
type Script struct {
	// Tag is the opening tag, as it is spelt.
	Tag, Data []byte
}

// Find returns the first script with the id [ScriptID], as a browser would see
// it: however its tag is spelt, and not within a comment or another script.
// It looks at no other tag, so it is far quicker than a parse of the page.
func Find(page []byte) (Script, bool) {
	for {
		at := bytes.IndexByte(page, '<')
		if at < 0 {
			return Script{}, false
		}
		page = page[at:]
		switch {
		case bytes.HasPrefix(page, []byte("<!--")):
			_, page, _ = bytes.Cut(page, []byte("-->"))
		case hasPrefixFold(page, "<script"):
			end := scriptEnd(page)
			if script, ok := readScript(page[:end]); ok {
				return script, true
			}
			page = page[end:]
		default:
			page = page[1:]
		}
	}
}

// scriptEnd returns where the first "</script" is, or else the page's length.
func scriptEnd(page []byte) int {
	for end := 0; ; end++ {
		next := bytes.IndexByte(page[end:], '<')
		if next < 0 {
			return len(page)
		}
		end += next
		if hasPrefixFold(page[end:], "</script") {
			return end
		}
	}
}

// readScript reports whether element, which lacks its closing tag, holds the data.
func readScript(element []byte) (Script, bool) {
	if !bytes.Contains(element, []byte(ScriptID)) {
		return Script{}, false
	}
	if data, isUsual := bytes.CutPrefix(element, []byte(UsualTag)); isUsual {
		return Script{Tag: element[:len(UsualTag)], Data: data}, true
	}
	tokens := html.NewTokenizer(bytes.NewReader(element))
	tokens.Next()
	tagLength := len(tokens.Raw())
	for _, attribute := range tokens.Token().Attr {
		if attribute.Key == "id" && attribute.Val == ScriptID {
			return Script{Tag: element[:tagLength], Data: element[tagLength:]}, true
		}
	}
	return Script{}, false
}

func hasPrefixFold(s []byte, prefix string) bool {
	return len(s) >= len(prefix) && bytes.EqualFold(s[:len(prefix)], []byte(prefix))
}
