package archive_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// The site swaps minis among a few days around a month's end, and we read one
// month now and then. No id may stay on two days, nor be forgotten.
func TestRegistryFollowsRandomCorrections(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		random := rand.New(rand.NewPCG(617, 0))
		days := []puzzle.Date{november.Day(28), november.Day(29), november.Day(30), december.Day(1), december.Day(2)}
		truth := map[puzzle.Date]fixtures.Puzzle{}
		for _, date := range days {
			truth[date] = fixtures.Daily(date.Start())
		}
		everListed := map[string]bool{}

		for range Size(30, 2000) {
			a := days[random.IntN(len(days))]
			b := days[random.IntN(len(days))]
			truth[a], truth[b] = truth[b], truth[a]
			w.site.Publish(a.Start(), truth[a])
			w.site.Publish(b.Start(), truth[b])
			time.Sleep(time.Second)

			month := scraper.MonthOf(days[random.IntN(len(days))])
			w.list(month, archive.Refresh)
			for _, date := range days {
				if scraper.MonthOf(date) == month {
					Equal(t, "id on "+date.String(), w.idOn(date), truth[date].ID)
					everListed[truth[date].ID] = true
				}
			}
			// This reads the other month only if the first has shown it to be out of date.
			w.list(november, archive.Default)
			w.list(december, archive.Default)
			checkRegistry(t, w.registry(), everListed)
		}
	})
}

func checkRegistry(t *testing.T, registry []archive.RegistryEntry, everListed map[string]bool) {
	days := map[string]int{}
	isFormer := map[string]bool{}
	for _, entry := range registry {
		days[entry.ID]++
		for _, id := range entry.FormerIDs {
			Equal(t, "a former id that the day still has", id == entry.ID, false)
			isFormer[id] = true
		}
	}
	for id := range everListed {
		if days[id] > 1 || days[id] == 0 && !isFormer[id] {
			t.Fatalf("%s is on %d days", id, days[id])
		}
	}
}
