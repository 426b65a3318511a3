package web

import (
	"net/http"
	"time"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/scraper"
)

type runView struct {
	frame
	app.RunInContext
}

func (s *server) runPage(w http.ResponseWriter, r *http.Request) error {
	run, err := s.app.Runs.InContext(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return render(w, r, http.StatusOK, "run.html", runView{frame: s.frame(run.Headline), RunInContext: run})
}

type historyView struct {
	frame
	app.RunMonth
}

func (s *server) historyPage(w http.ResponseWriter, r *http.Request) error {
	skip, err := wholeNumber(r, "skip", 0, 0)
	if err != nil {
		return err
	}
	query := app.RunMonthQuery{Watch: param(r, "watch"), Month: param(r, "month"), Skip: skip}
	month, err := s.app.Runs.Month(r.Context(), query)
	if err != nil {
		return err
	}
	view := historyView{frame: s.frame(month.Service + " runs"), RunMonth: month}
	return render(w, r, http.StatusOK, "history.html", view)
}

type timelineView struct {
	app.Timeline
	// Chosen is the month that the page lists, or zero.
	Chosen scraper.Month
}

func timelineViewOf(timeline app.Timeline, chosen ...scraper.Month) timelineView {
	view := timelineView{Timeline: timeline}
	if len(chosen) > 0 {
		view.Chosen = chosen[0]
	}
	return view
}

// unfoldedIncidents is how many of a list show before the reader asks for the rest.
const unfoldedIncidents = 4

type incidentsView struct {
	Unfolded, Folded []incidentView
	Omitted          int
}

type incidentView struct {
	app.Incident
	Now time.Time
}

func incidentsViewOf(incidents app.Incidents, now time.Time) incidentsView {
	var all []incidentView
	for _, incident := range incidents.List {
		all = append(all, incidentView{Incident: incident, Now: now})
	}
	fold := min(len(all), unfoldedIncidents)
	return incidentsView{Unfolded: all[:fold], Folded: all[fold:], Omitted: incidents.Omitted}
}
