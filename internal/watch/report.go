package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/issuer"
)

// reportOf words a run for the issue: who is hurt, then what changed, then what to do.
func (w *Watch) reportOf(ctx context.Context, run canary.Run) issuer.Report {
	report := issuer.Report{
		ID:        run.ID,
		At:        run.StartedAt,
		Failing:   run.Status != canary.Pass,
		Quiet:     run.Quiet,
		Diagnosis: run.Diagnosis(),
		Summary:   cmp.Or(run.Diagnosis(), "all stages pass"),
		Detail:    fmt.Sprintf("%s\n%s check by miniwatch %s", StageLines(run.Verdict), run.Trigger, version.Full()),
		Link:      w.config.GitHub.RunLink,
	}
	if !report.Failing {
		return report
	}

	report.Headline = w.Headline(run.Verdict)
	add := func(title, body string) {
		if body != "" {
			report.Sections = append(report.Sections, issuer.Section{Title: title, Text: body})
		}
	}
	add("What is wrong", Cause(run.Verdict))
	add("What changed", ChangeLines(run.Verdict))
	if len(run.Suspects) > 0 {
		report.Sections = append(report.Sections, suspectSection(run.Suspects))
	}
	add("Last pass", describeLastPass(w.openMonitor(ctx).State(ctx).LastPass))
	add("To reproduce it", w.ReplayCommands(run.ID))
	add("Notes", strings.Join(Notes(run.Verdict), "\n"))
	return report
}

func suspectSection(suspects []canary.Suspect) issuer.Section {
	section := issuer.Section{Title: "Suspect commits"}
	for _, commit := range suspects {
		section.Links = append(section.Links, issuer.Link{Text: SuspectLine(commit), URL: commit.URL})
	}
	return section
}

func describeLastPass(at time.Time) string {
	if at.IsZero() {
		return "None is on record here, so changes are from the shape that miniwatch ships."
	}
	return text.Stamp(at)
}

// ReplayCommands returns the shell lines that give a run's verdict again with no network.
func (w *Watch) ReplayCommands(runID string) string {
	replay := commandLine("miniwatch canary --replay run.har", w.service.Flags)
	if w.config.GitHub.RunLink == "" {
		return commandLine("miniwatch runs", runID, "--record run.har") + "\n" + replay
	}
	// A workflow's data directory is gone when its job ends.
	const advice = "# Take run.har from the workflow run if it uploads evidence, or record the failure again:"
	record := commandLine("miniwatch canary --no-report --record run.har", w.service.LiveFlags, w.service.Flags)
	return advice + "\n" + record + "\n" + replay
}

// commandLine joins the parts that are not empty.
func commandLine(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
