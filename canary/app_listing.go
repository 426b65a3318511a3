package canary

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/contract"
	"github.com/miniwatch/miniwatch/internal/base/fail"
	"github.com/miniwatch/miniwatch/scraper"
)

// fewestToCompare is how many entries it takes to tell a change in the site
// from a run of guests and renamed authors.
const fewestToCompare = 10

// judgeListings holds what the app would list against the cards and the puzzle's page.
func (c *crosshareCheck) judgeListings(ctx context.Context, report *appReport) {
	months := []*appMonth{c.readAsApp(ctx, c.thisMonth)}
	if c.lastMonth.Compare(firstMonth) >= 0 {
		months = append(months, c.readAsApp(ctx, c.lastMonth))
	}
	if c.lastMonthIsGap && months[1].isNotFound() {
		report.note("%s has no minis, which the app may take for the start of the archive", c.lastMonth)
		months[1] = c.readAsApp(ctx, firstMonth)
	}
	for _, m := range months {
		c.judgeMonth(m, report)
	}
	c.judgeNewest(months, report)
}

func (c *crosshareCheck) judgeMonth(m *appMonth, report *appReport) {
	truth := c.truthOf(m)
	subject := "the listing of " + m.month.String()
	switch {
	case m.month == c.thisMonth && m.isEmpty() && len(truth) == 0:
		return // as on the 1st, until a mini is scheduled
	case m.err != nil:
		report.add(failureToRead(subject, c.needsOfMonth(m.month), m.err))
		return
	case len(truth) > 0:
		c.judgeDays(m, truth, report)
	case len(m.entries) == 0:
		c.judgeDaysAlone(m, report)
	}
	if !report.isBroken(contract.Past) {
		judgeStrays(m, report)
	}
	judgeDetails(m, truth, report)
}

// needsOfMonth returns the needs that fail with the whole of a month.
func (c *crosshareCheck) needsOfMonth(month scraper.Month) contract.Needs {
	holdsNewest := len(c.minis) > 0 && scraper.MonthOf(c.minis[0].Date) == month
	if month == c.thisMonth || holdsNewest {
		return everything
	}
	return contract.Past
}

// needsOfMini returns the needs that fail with one mini. The newest stands for
// today's, even if that is late.
func (c *crosshareCheck) needsOfMini(mini scraper.Entry) contract.Needs {
	switch {
	case mini.Date == c.today:
		return contract.Today
	case len(c.minis) > 0 && mini.ID == c.minis[0].ID:
		return everything
	}
	return contract.Past
}

// judgeDays checks that the app has each mini, on its own day.
func (c *crosshareCheck) judgeDays(m *appMonth, truth []scraper.Entry, report *appReport) {
	var lost []scraper.Entry
	var needs contract.Needs
	for _, mini := range truth {
		shown := m.shownOn(mini.Date)
		if shown == nil || shown.ID != mini.ID {
			lost = append(lost, mini)
			needs |= c.needsOfMini(mini)
		}
	}
	if len(lost) == 0 {
		return
	}
	what := fmt.Sprintf("it misses %d of the %d minis of %s, such as that of %s",
		len(lost), len(truth), m.month, lost[0].Date)
	if len(lost) == 1 {
		what = "it misses the mini of " + lost[0].Date.String()
	}
	report.add(finding{status: Broken, needs: needs, what: what, why: m.whyLost(lost[0])})
}

func (m *appMonth) whyLost(mini scraper.Entry) error {
	if shown := m.shownWithID(mini.ID); shown != nil && shown.Day != mini.Date.Day {
		return fmt.Errorf("it lists that one on day %d", shown.Day)
	}
	if shown := m.shownOn(mini.Date); shown != nil {
		return fmt.Errorf("it has the id %.70q for that day, where the site has %s", shown.ID, mini.ID)
	}
	if len(m.shown.Skipped) > 0 {
		return errors.New(m.shown.Skipped[0])
	}
	return errors.New("the JSON has no entry for it")
}

// judgeDaysAlone judges a month of which our own parser could make nothing.
func (c *crosshareCheck) judgeDaysAlone(m *appMonth, report *appReport) {
	needs := contract.Past
	if m.shownOn(c.today) == nil {
		needs = c.needsOfMonth(m.month)
	}
	if skipped := m.shown.Skipped; len(skipped) > 0 {
		what := fmt.Sprintf("it skips %d of the %d entries of %s",
			len(skipped), len(skipped)+len(m.shown.Entries), m.month)
		report.add(finding{status: Broken, needs: needs, what: what, why: errors.New(skipped[0])})
		return
	}
	if len(m.shown.Entries) == 0 {
		report.add(finding{status: Broken, needs: needs, what: "it finds no mini in " + m.month.String()})
		return
	}
	for _, other := range []scraper.Month{m.month.Add(1), m.month.Add(-1)} {
		if _, err := scraper.ParseListing(m.body, other); err == nil {
			what := fmt.Sprintf("it shows the minis of %s as those of %s", other, m.month)
			report.add(finding{status: Broken, needs: c.needsOfMonth(m.month), what: what})
			return
		}
	}
}

// judgeStrays looks for entries that no day of the month has room for.
func judgeStrays(m *appMonth, report *appReport) {
	idOn := map[int]string{}
	for _, entry := range m.shown.Entries {
		earlierID, isTaken := idOn[entry.Day]
		idOn[entry.Day] = entry.ID
		stray := finding{status: Broken, needs: contract.Past}
		switch {
		case !m.month.Day(entry.Day).Valid():
			stray.what = fmt.Sprintf("it lists a mini on day %d of %s", entry.Day, m.month)
		case isTaken && earlierID != entry.ID:
			stray.what = fmt.Sprintf("it lists two minis on %s", m.month.Day(entry.Day))
		case isTaken:
			stray.status = Impaired
			stray.what = fmt.Sprintf("it lists the mini of %s twice", m.month.Day(entry.Day))
		default:
			continue
		}
		report.add(stray)
		return
	}
}

// judgeDetails checks the titles, authors and sizes that the app lists.
func judgeDetails(m *appMonth, truth []scraper.Entry, report *appReport) {
	var lacks []string
	for _, entry := range m.shown.Entries {
		if len(entry.Lacks) > 0 {
			lacks = append(lacks, entry.Lacks[0])
		}
	}
	if len(lacks) > 0 {
		what := fmt.Sprintf("it lacks a detail in %d of the %d entries of %s",
			len(lacks), len(m.shown.Entries), m.month)
		report.add(finding{status: Impaired, needs: contract.Past, what: what, why: errors.New(lacks[0])})
	}

	var titles, authors textTally
	for _, mini := range truth {
		if shown := m.shownWithID(mini.ID); shown != nil {
			titles.add(shown.Title, mini.Title)
			authors.add(shown.Author, mini.Author)
		}
	}
	if titles.blank > 0 || titles.nearlyAllDiffer() {
		report.add(finding{status: Impaired, needs: contract.Past, what: "it lists other titles than the site shows"})
	}
	if authors.nearlyAllDiffer() {
		report.add(finding{status: Impaired, needs: contract.Past, what: "it lists other authors than the site shows"})
	}
}

// textTally counts how the app's texts compare with the site's.
type textTally struct {
	compared, different, blank int
}

func (t *textTally) add(shown *string, truth string) {
	if shown == nil {
		return
	}
	t.compared++
	if !sameWords(*shown, truth) {
		t.different++
		if *shown == "" {
			t.blank++
		}
	}
}

// nearlyAllDiffer allows that a card names a guest, or an author who has since been renamed.
func (t *textTally) nearlyAllDiffer() bool {
	return t.compared >= fewestToCompare && t.different*10 >= t.compared*9
}

// sameWords compares two texts but for their white space, which a page does not keep.
func sameWords(a, b string) bool {
	return a == b || strings.Join(strings.Fields(a), " ") == strings.Join(strings.Fields(b), " ")
}

// judgeNewest checks that there is a recent mini, and that its page bears out the listing.
func (c *crosshareCheck) judgeNewest(months []*appMonth, report *appReport) {
	if len(c.minis) == 0 {
		if months[0].err == nil || months[0].isNotFound() {
			report.add(finding{status: Broken, needs: contract.Today, what: "it finds no recent mini"})
		}
		return
	}
	if c.isStale() {
		why := fail.New(miniwatch.Stale, "the site lists none after %s", c.minis[0].Date)
		report.add(finding{status: Broken, needs: contract.Today, what: "it finds no mini for today", why: why})
	}
	for _, m := range months {
		if shown := m.shownWithID(c.minis[c.chosen].ID); shown != nil {
			c.judgeAgainstPage(m, shown, report)
			return
		}
	}
}

func (c *crosshareCheck) judgeAgainstPage(m *appMonth, shown *contract.Entry, report *appReport) {
	listed := m.month.Day(shown.Day)
	pageIsOnlyWitness := len(m.entries) == 0
	if c.page == nil || c.page.Date.IsZero() {
		if pageIsOnlyWitness {
			why := fail.New(miniwatch.Markup, "neither the cards nor the puzzle's page give a date that we can read")
			report.add(finding{status: Unknown, needs: everything, what: "its dates could not be checked", why: why})
		}
		return
	}
	isMisdated := isShifted(listed, c.page.Date) || pageIsOnlyWitness && listed != c.page.Date
	if isMisdated && !report.isBroken(contract.Today) {
		what := fmt.Sprintf("it lists on %s the mini whose page says %s", listed, c.page.Date)
		report.add(finding{status: Broken, needs: everything, what: what})
	}
	hasSize := shown.Width != 0 && shown.Height != 0
	if hasSize && (shown.Width != c.page.Width || shown.Height != c.page.Height) {
		what := fmt.Sprintf("it lists a %d×%d mini as %d×%d", c.page.Width, c.page.Height, shown.Width, shown.Height)
		report.add(finding{status: Impaired, needs: contract.Past, what: what})
	}
}
