package puzzle

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ipuzInput is an ipuz file as any program may write it. What can take several
// forms is left raw, and is decoded where its place can be named in an error.
type ipuzInput struct {
	ID        scalar `json:"uniqueid"`
	Date      scalar `json:"date"`
	URL       scalar `json:"url"`
	Title     scalar `json:"title"`
	Author    scalar `json:"author"`
	Copyright scalar `json:"copyright"`
	Intro     scalar `json:"intro"`
	Notes     scalar `json:"notes"`

	Dimensions *struct {
		Width  scalar `json:"width"`
		Height scalar `json:"height"`
	} `json:"dimensions"`
	Block    scalar                     `json:"block"`
	Empty    scalar                     `json:"empty"`
	Styles   map[string]json.RawMessage `json:"styles"`
	Puzzle   [][]json.RawMessage        `json:"puzzle"`
	Solution [][]json.RawMessage        `json:"solution"`
	Saved    [][]json.RawMessage        `json:"saved"`
	Zones    []json.RawMessage          `json:"zones"`

	Clues         map[string][]json.RawMessage `json:"clues"`
	CluePlacement scalar                       `json:"clueplacement"`
	// FakeClues says that the clues do not belong to the answers of their numbers.
	FakeClues   bool   `json:"fakeclues"`
	Explanation scalar `json:"explanation"`

	ipuzExtensions
}

// ipuzReader fills a puzzle from a file.
type ipuzReader struct {
	file   *ipuzInput
	puzzle *Puzzle
	styles map[string]squareStyle // those that the file names
	colors map[string]bool        // those of the shaded cells
	// omitted is the set of things that the model has no place for.
	omitted map[string]bool
}

func decodeIPuz(doc []byte) (*Puzzle, error) {
	// The kind is judged first, since other puzzles use the same keys for other things.
	var heading struct {
		Kind oneOrMore[string] `json:"kind"`
	}
	if err := unmarshal(doc, &heading); err != nil {
		return nil, err
	}
	if err := checkKind(heading.Kind); err != nil {
		return nil, err
	}
	file := &ipuzInput{}
	if err := unmarshal(doc, file); err != nil {
		return nil, err
	}
	// Cells are compared with the markers after both have lost their spaces.
	file.Block = scalar(file.Block.word())
	file.Empty = scalar(file.Empty.word())
	r := &ipuzReader{file: file, puzzle: &Puzzle{}, colors: map[string]bool{}, omitted: map[string]bool{}}
	r.readTexts()
	for _, step := range []func() error{r.readSize, r.readNamedStyles, r.readGrid, r.readClues, r.readSaved} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	r.omitIf(len(file.Zones) > 0, "zones")
	r.omitIf(file.Explanation != "", "explanations")
	r.puzzle.Omitted = slices.Sorted(maps.Keys(r.omitted))
	return r.puzzle, r.puzzle.Validate()
}

func (r *ipuzReader) omitIf(present bool, what string) {
	if present {
		r.omitted[what] = true
	}
}

func missingKey(key string) error { return fmt.Errorf("expected the key %q, found none", key) }

// varietyKinds are kinds of crossword whose answers or clues follow other rules.
var varietyKinds = []string{"acrostic", "arrowword", "coded", "filippine"}

// checkKind takes addresses such as "http://ipuz.org/crossword/crypticcrossword#1".
func checkKind(kinds []string) error {
	if len(kinds) == 0 {
		return missingKey("kind")
	}
	isCrossword := false
	name := ""
	for _, kind := range kinds {
		address, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(kind)), "#")
		name = path.Base(address)
		if slices.Contains(varietyKinds, name) {
			return variety("the kind %q", name)
		}
		isCrossword = isCrossword || strings.Contains(address, "ipuz.org/crossword")
	}
	if !isCrossword {
		return variety("the kind %.30q", name)
	}
	return nil
}

func (r *ipuzReader) readSize() error {
	size := r.file.Dimensions
	if size == nil {
		return missingKey("dimensions")
	}
	width, err := readSide("width", size.Width)
	if err != nil {
		return err
	}
	height, err := readSide("height", size.Height)
	if err != nil {
		return err
	}
	if max(width, height) > MaxSide {
		return variety("sides of over %d cells", MaxSide)
	}
	r.puzzle.Width = width
	r.puzzle.Height = height
	return r.puzzle.validateSize()
}

func readSide(key string, written scalar) (int, error) {
	side, err := strconv.Atoi(written.word())
	if err != nil {
		return 0, fmt.Errorf("expected a whole number in dimensions.%s, found none", key)
	}
	return side, nil
}

func (r *ipuzReader) readTexts() {
	p := r.puzzle
	p.ID = string(r.file.ID)
	p.URL = string(r.file.URL)
	p.Title = plainText(fromHTML(string(r.file.Title)))
	p.Author = plainText(fromHTML(string(r.file.Author)))
	p.Copyright = r.copyright()
	p.Date = r.date()
	p.SetNotesSpans(r.notes())
}

// copyright is plain text, but some programs escape it with the other fields.
// That shows when it holds the author's name in escaped form.
func (r *ipuzReader) copyright() string {
	copyright := string(r.file.Copyright)
	escapedAuthor := string(r.file.Author)
	if escapedAuthor != r.puzzle.Author && strings.Contains(copyright, escapedAuthor) {
		return html.UnescapeString(copyright)
	}
	return copyright
}

func (r *ipuzReader) date() Date {
	written := r.file.Date.word()
	for _, layout := range []string{"1/2/2006", time.DateOnly} {
		if day, err := time.Parse(layout, written); err == nil {
			return DateOf(day)
		}
	}
	r.omitIf(written != "", "a date that is not MM/DD/YYYY")
	return Date{}
}

// notes joins the intro and the notes, unless one repeats the other.
func (r *ipuzReader) notes() []Span {
	intro := r.file.Intro.spans()
	notes := r.file.Notes.spans()
	if len(intro) == 0 || slices.Equal(intro, notes) {
		return notes
	}
	if len(notes) == 0 {
		return intro
	}
	return slices.Concat(intro, []Span{{Text: "\n\n"}}, notes)
}

// spans reads s as HTML with spoiler marks.
func (s scalar) spans() []Span { return findSpoilers(fromHTML(string(s))) }

// word returns s without the spaces around it.
func (s scalar) word() string { return strings.TrimSpace(string(s)) }
