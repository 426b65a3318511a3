package web

import (
	"errors"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/watch"
)

type statusView struct {
	frame
	app.Overview
	Place place
	// NotRepeated is the watch whose button was pressed too soon after its last check, or "".
	NotRepeated string
	// Flush is set after a press of the flush button.
	Flush *flushNote
}

// flushNote is what the flush button last did.
type flushNote struct {
	At      time.Time
	Outcome string
}

// place is what the reader of the status page has chosen to see. Each link and button keeps it.
type place struct{ month, player string }

func placeOf(r *http.Request) place {
	return place{month: param(r, "month"), player: param(r, "player")}
}

// Link returns path with the place and one more parameter, which may replace a part of the place.
func (p place) Link(path, name, value string) string {
	params := map[string]string{"month": p.month, "player": p.player}
	params[name] = value
	query := url.Values{}
	for name, value := range params {
		if value != "" {
			query.Set(name, value)
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}

// To returns path with the place.
func (p place) To(path string) string { return p.Link(path, "month", p.month) }

func (s *server) statusPage(w http.ResponseWriter, r *http.Request) error {
	here := placeOf(r)
	overview, err := s.app.Status.Overview(r.Context(), here.player, here.month)
	if err != nil {
		return err
	}
	view := statusView{frame: s.frame("Status"), Overview: overview, Place: here}
	if slices.ContainsFunc(overview.Panels, func(panel app.WatchPanel) bool { return panel.Running }) {
		view.Reload = here.To("/")
	}
	for _, panel := range overview.Panels {
		justRan := !clock.Elapsed(view.Now, panel.Last.StartedAt, watch.RequestGap)
		if justRan && param(r, "early") == panel.Watch {
			view.NotRepeated = panel.Watch
		}
	}
	if isOn(r, "flushed") {
		view.Flush = s.lastFlush.Load()
	}
	return render(w, r, http.StatusOK, "status.html", view)
}

// runButton starts a check, or joins the one under way. It does not wait: the status page shows how that goes.
func (s *server) runButton(w http.ResponseWriter, r *http.Request) error {
	watched, err := s.app.Watches.Named(param(r, "watch"))
	if err != nil {
		return err
	}
	back := placeOf(r).To("/")
	_, err = watched.Request()
	if errors.Is(err, miniwatch.TooSoon) {
		back = placeOf(r).Link("/", "early", watched.Name())
	} else if err != nil {
		return err
	}
	http.Redirect(w, r, back, http.StatusSeeOther)
	return nil
}

// flushButton keeps its outcome in memory, so that no link can make the page claim one.
func (s *server) flushButton(w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := detach(r)
	defer cancel()
	flushed, err := s.app.Results.Flush(ctx)
	if err != nil {
		return err
	}
	s.lastFlush.Store(&flushNote{At: s.app.Now(), Outcome: flushed.String()})
	http.Redirect(w, r, placeOf(r).Link("/", "flushed", "1")+"#outbox", http.StatusSeeOther)
	return nil
}
