package issuer_test

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/issuer"
)

const fourYears = 4 * 365 * day

// setClock puts the reporter's clock ahead of GitHub's.
func (w *world) setClock(ahead time.Duration) {
	w.config.Now = func() time.Time { return time.Now().Add(ahead) }
}

// stamp dates a report by the reporter's clock.
func (w *world) stamp(report issuer.Report) issuer.Report {
	report.At = w.config.Now()
	return report
}

func TestReleasedFailureStampedAhead(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Add(fixtures.Issue{Title: title, Post: releasedPost(time.Now().Add(fourYears), true)})
		w.file("closed 1", pass())
		w.file("reopened 1", quiet("a"))
	})
}

func TestReleasedRecoveryStampedAhead(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.file("opened 1", failure("a"))
		time.Sleep(time.Hour)
		w.Edit(1, func(i *fixtures.Issue) {
			i.Comments = []fixtures.Post{releasedPost(time.Now().Add(day), false)}
			closeByHand(i)
		})
		w.file("reopened 1", failure("a"))
		time.Sleep(2 * day) // the stamp is now past, and later than the failure's
		w.file("none 1", quiet("a"))
		w.file("closed 1", pass())
	})
}

func TestWrongClock(t *testing.T) {
	for _, wrong := range []time.Duration{fourYears, day, 4 * time.Minute, -4 * time.Minute, -day, -fourYears} {
		t.Run(wrong.String(), func(t *testing.T) {
			inWorld(t, func(t *testing.T, w *world) {
				w.config.WriteGap = time.Millisecond
				file := func(ahead time.Duration, want string, failing bool) {
					t.Helper()
					time.Sleep(300 * time.Millisecond)
					w.setClock(ahead)
					w.file(want, w.stamp(issuer.Report{ID: rand.Text(), Failing: failing}))
				}
				file(wrong, "opened 1", true)
				file(0, "closed 1", false)
				file(wrong, "reopened 1", true)
				file(wrong, "closed 1", false)
				file(0, "reopened 1", true)
				file(wrong, "closed 1", false)

				lateRecovery := w.stamp(pass())
				time.Sleep(time.Minute)
				file(0, "reopened 1", true)
				w.setClock(wrong)
				w.file("none 1", lateRecovery)
			})
		})
	}
}

func TestLateByAMoment(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		lateRecovery := pass()
		time.Sleep(10 * time.Millisecond)
		w.file("opened 1", issuer.Report{ID: "a", At: time.Now(), Failing: true})
		w.file("none 1", lateRecovery)
	})
}

func TestQueuedReportStampedAhead(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ahead := func(report issuer.Report) issuer.Report {
			report.At = report.At.Add(fourYears)
			return report
		}
		w.file("closed 1", ahead(failure("a")), pass())
		late := []issuer.Report{ahead(pass()), pass()}
		w.file("reopened 1", ahead(failure("a")))
		w.file("none 1", late...)
		w.file("closed 1", pass())
	})
}

func TestClockIsMendedWhileAReportWaits(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.config.Reporter = "the daemon"
		w.file("opened 1", failure("a"))
		w.setClock(-fourYears)
		recovery := w.stamp(pass())
		relapse := w.stamp(failure("a"))
		w.setClock(0)
		w.file("closed 1", recovery)
		w.file("reopened 1", relapse)
	})
}
