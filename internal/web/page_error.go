package web

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/scraper"
)

type errorView struct {
	frame
	explanation
	// Nearby is set if a puzzle was asked for.
	Nearby app.Nearby
}

// explanation is a failure in words for a person.
type explanation struct {
	Heading    string
	Happened   string
	StillWorks string
	// PackURL is the page of a puzzle that is withheld.
	PackURL string
}

const storedStillWorks = "Stored puzzles still open, and results are still kept and delivered."

func (s *server) failWithPage(w http.ResponseWriter, r *http.Request, err error) {
	status := s.beginFailure(w, r, err)
	view := errorView{explanation: explain(err)}
	view.frame = s.frame(view.Heading)
	if when := r.PathValue("when"); when != "" && !isRefusedByGuard(err) {
		view.Nearby = s.app.Puzzles.Nearby(r.Context(), when)
	}
	if render(w, r, status, "error.html", view) != nil {
		s.failWithJSON(w, r, err)
	}
}

// isRefusedByGuard reports whether the caller may be told nothing of what is stored.
func isRefusedByGuard(err error) bool {
	return errors.Is(err, miniwatch.NoToken) || errors.Is(err, miniwatch.Forbidden)
}

// explain quotes an error's own message only where that was written for a person.
func explain(err error) explanation {
	switch {
	case errors.Is(err, errNoRoute):
		return explanation{
			Heading:  "There is no such page",
			Happened: "Nothing is at this address. Check it for a typing mistake.",
		}
	case errors.Is(err, miniwatch.WrongMethod):
		return explanation{
			Heading:  "This address is not a page",
			Happened: "It is where a button or a program sends its request. Nothing was done.",
		}
	}
	if upstream, ok := errors.AsType[*scraper.Error](err); ok && upstream.Kind != miniwatch.NotFound {
		return explainCrosshare(upstream)
	}

	told := explanation{Happened: sentence(err.Error())}
	switch miniwatch.KindOf(err) {
	case miniwatch.NotFound:
		told.Heading = "That was not found"
	case miniwatch.Usage, miniwatch.Invalid:
		told.Heading = "That address was not understood"
	case miniwatch.NoToken:
		told.Heading = "This page needs the API token"
		told.Happened = "Load it again, and give any user name with the token as the password."
	case miniwatch.Forbidden:
		told.Heading = "That is not allowed"
	case miniwatch.Unsupported:
		told.Heading = "That format cannot hold this puzzle"
		told.StillWorks = "The puzzle's page offers the formats that can."
	case miniwatch.TooSoon:
		told.Heading = "Too many puzzles were asked for at once"
		told.Happened = "miniwatch asks Crosshare slowly, and its queue is full. Try again in a minute."
		told.StillWorks = storedStillWorks
	case miniwatch.Storage:
		told.Heading = "A database file cannot be used"
		told.StillWorks = "What does not need this file still works. The status page shows what that is."
	default:
		told.Heading = "miniwatch could not finish that"
		told.Happened = "The daemon's log says why. Trying again is safe."
	}
	return told
}

func explainCrosshare(failure *scraper.Error) explanation {
	told := explanation{StillWorks: storedStillWorks}
	switch failure.Kind {
	case miniwatch.Withheld:
		told.Heading = "This mini is part of a pack"
		told.Happened = "Crosshare withholds the puzzles of a pack, so miniwatch cannot download it."
		told.StillWorks = "Nothing is broken, and the other days open as usual."
		told.PackURL = failure.URL
	case miniwatch.Refused:
		told.Heading = "Requests to Crosshare are being refused"
		told.Happened = sentence(failure.Detail)
	case miniwatch.Unreachable:
		told.Heading = "Crosshare cannot be reached"
		told.Happened = "This puzzle is not stored, and " + describeOutage(failure) + ". Try again in a few minutes."
	default:
		told.Heading = "Crosshare's answer could not be read"
		told.Happened = "This puzzle is not stored, and Crosshare sent something that miniwatch does not understand. " +
			"The site may have changed; the canary on the status page says how."
	}
	return told
}

func describeOutage(failure *scraper.Error) string {
	switch {
	case !failure.RetryAt.IsZero():
		return "Crosshare has asked miniwatch to wait"
	case failure.Status >= http.StatusBadRequest:
		return fmt.Sprintf("Crosshare answered with an error (status %d)", failure.Status)
	default:
		return "Crosshare gave no whole answer in time"
	}
}
