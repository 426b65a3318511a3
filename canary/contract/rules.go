package contract

// The types here are the contract's file, key for key. docs/contract.md describes it.

type rules struct {
	Name         string       `yaml:"name"`
	Features     []feature    `yaml:"features"`
	MaxRedirects count        `yaml:"maxRedirects"`
	Listing      listingRules `yaml:"listing"`
	Puz          puzRules     `yaml:"puz"`
}

type feature struct {
	Name  string    `yaml:"name"`
	Needs needsRule `yaml:"needs"`
}

type listingRules struct {
	Path     string `yaml:"path"`
	PastPath string `yaml:"pastPath"`
	MaxBytes count  `yaml:"maxBytes"`
	// Script is nil if the whole response is JSON.
	Script  *scriptRule `yaml:"script"`
	Entries paths       `yaml:"entries"`
	Day     dayRule     `yaml:"day"`
	ID      idRule      `yaml:"id"`
	// The rest are nil if the app does not show them.
	Title  *textRule `yaml:"title"`
	Author *textRule `yaml:"author"`
	Width  *sizeRule `yaml:"width"`
	Height *sizeRule `yaml:"height"`
}

type scriptRule struct {
	Has     []string `yaml:"has"`
	InOrder bool     `yaml:"inOrder"`
}

type dayRule struct {
	At   paths  `yaml:"at"`
	As   forms  `yaml:"as"`
	From *count `yaml:"from"`
}

type idRule struct {
	At paths `yaml:"at"`
}

type textRule struct {
	At       paths `yaml:"at"`
	Required bool  `yaml:"required"`
}

type sizeRule struct {
	At       paths `yaml:"at"`
	As       forms `yaml:"as"`
	Required bool  `yaml:"required"`
}

type puzRules struct {
	Path          string    `yaml:"path"`
	MaxBytes      count     `yaml:"maxBytes"`
	SkipsPreamble bool      `yaml:"skipsPreamble"`
	MinSide       count     `yaml:"minSide"`
	MaxSide       count     `yaml:"maxSide"`
	Refuses       []refusal `yaml:"refuses"`
	Text          encodings `yaml:"text"`
	RebusKey      rebusKeys `yaml:"rebusKey"`
}
