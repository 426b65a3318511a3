package canary_test

import (
	"strings"
	"testing"

	"github.com/miniwatch/miniwatch/canary"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestBadSchedules(t *testing.T) {
	t.Parallel()
	for spec, message := range map[string]string{
		"":            "such as",
		"CRON_TZ=UTC": "time zone",
		"0 0 30 2 *":  "never fires",
		"17 6 * * 8":  "maximum",
		"@every 0s":   "no gap",
		"@every -1h":  "no gap",
		"@every 10ms": "no gap",
	} {
		_, err := canary.ParseSchedule(spec)
		Fails(t, err, message)
	}
}

func TestSevenIsSunday(t *testing.T) {
	t.Parallel()
	for weekdays, want := range map[string]string{
		"7":     "Sun",
		"1,7":   "Mon Sun",
		"5-7":   "Fri Sat Sun",
		"1-7/2": "Mon Wed Fri Sun",
		"2-7/3": "Tue Fri",
	} {
		schedule := Must(canary.ParseSchedule("17 6 * * " + weekdays))
		monday := Time("2027-01-04T00:00:00Z")
		var days []string
		for slot := schedule.After(monday); slot.Before(monday.AddDate(0, 0, 7)); slot = schedule.After(slot) {
			days = append(days, slot.Format("Mon"))
		}
		Equal(t, weekdays, strings.Join(days, " "), want)
	}
}
