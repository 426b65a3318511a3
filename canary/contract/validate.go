package contract

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	// A name goes into headlines and issues as it is, so it has nothing that
	// Markdown, a terminal or a list of names would act on.
	plainName = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM '’.+-]*$`)
	sitePath  = regexp.MustCompile(`^/[\w./?&=%~+,-]*$`)
)

func (r rules) validate() error {
	if err := validateName("name", r.Name); err != nil {
		return err
	}
	if err := validateFeatures(r.Features); err != nil {
		return err
	}
	if err := r.Listing.validate(); err != nil {
		return err
	}
	return r.Puz.validate()
}

func missing(key string) error { return fmt.Errorf("%s is missing", key) }

func validateName(key, name string) error {
	if name == "" {
		return missing(key)
	}
	if utf8.RuneCountInString(name) > 40 || !plainName.MatchString(name) {
		return fmt.Errorf("%s must be at most 40 letters, digits, spaces and ' . + -, found %.60q", key, name)
	}
	return nil
}

func validateFeatures(features []feature) error {
	if len(features) == 0 {
		return missing("features")
	}
	for i, this := range features {
		if err := validateName("a feature's name", this.Name); err != nil {
			return err
		}
		if this.Needs == 0 {
			return fmt.Errorf("the feature %q does not say what it needs", this.Name)
		}
		if slices.ContainsFunc(features[:i], func(other feature) bool { return other.Name == this.Name }) {
			return fmt.Errorf("the feature %q is listed twice", this.Name)
		}
	}
	return nil
}

func (l listingRules) validate() error {
	if err := validateMonthPath("listing.path", l.Path); err != nil {
		return err
	}
	if l.PastPath != "" {
		if err := validateMonthPath("listing.pastPath", l.PastPath); err != nil {
			return err
		}
	}
	switch {
	case l.Script != nil && len(l.Script.Has) == 0:
		return missing("listing.script.has")
	case l.Script != nil && slices.Contains(l.Script.Has, ""):
		return errors.New("listing.script.has holds an empty text, which any tag has")
	case len(l.Entries) == 0:
		return missing("listing.entries")
	case len(l.Day.As) == 0:
		return missing("listing.day.as")
	case l.Day.From == nil || *l.Day.From > 1:
		return errors.New("listing.day.from must be 0 or 1")
	}
	return l.validateValues()
}

func (l listingRules) validateValues() error {
	problems := []error{
		validateEntryPaths("day", l.Day.At),
		validateEntryPaths("id", l.ID.At),
		l.Title.validate("title"),
		l.Author.validate("author"),
		l.Width.validate("width"),
		l.Height.validate("height"),
	}
	return errors.Join(problems...)
}

func (t *textRule) validate(key string) error {
	if t == nil {
		return nil
	}
	return validateEntryPaths(key, t.At)
}

func (s *sizeRule) validate(key string) error {
	switch {
	case s == nil:
		return nil
	case len(s.As) == 0:
		return missing("listing." + key + ".as")
	case slices.Contains(s.As, asDate):
		return fmt.Errorf("listing.%s.as cannot be a date", key)
	}
	return validateEntryPaths(key, s.At)
}

func validateEntryPaths(key string, at paths) error {
	if len(at) == 0 {
		return missing("listing." + key + ".at")
	}
	for _, path := range at {
		if path[0].key != entryRoot {
			return fmt.Errorf("listing.%s.at must begin with %q, found %.60q", key, entryRoot, path)
		}
	}
	return nil
}

func validateMonthPath(key, template string) error {
	if template == "" {
		return missing(key)
	}
	if !sitePath.MatchString(fillMonth(template, 2020, 1)) {
		return fmt.Errorf("%s must begin with / and may hold {year}, {month}, {mm} and {month0}, found %.80q",
			key, template)
	}
	return nil
}

func (p puzRules) validate() error {
	before, after, hasID := strings.Cut(p.Path, "{id}")
	switch {
	case p.Path == "":
		return missing("puz.path")
	case !hasID || !sitePath.MatchString(before+"id"+after):
		return fmt.Errorf("puz.path must begin with / and hold {id}, found %.80q", p.Path)
	case len(p.Text) == 0:
		return missing("puz.text")
	case p.MaxSide > 0 && p.MaxSide < p.MinSide:
		return errors.New("puz.maxSide is less than puz.minSide")
	}
	return nil
}
