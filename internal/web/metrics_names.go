package web

import (
	"fmt"
	"strings"
)

// metric is the name of a family of series.
type metric string

const (
	canaryHealth      metric = "miniwatch_canary_health"
	canaryFailure     metric = "miniwatch_canary_failure"
	canaryAppStatus   metric = "miniwatch_canary_app_status"
	canaryStageTime   metric = "miniwatch_canary_stage_duration_seconds"
	canaryLastRun     metric = "miniwatch_canary_last_run_timestamp_seconds"
	canaryLastSuccess metric = "miniwatch_canary_last_success_timestamp_seconds"
	tokenExpiry       metric = "miniwatch_github_token_expiry_timestamp_seconds"
	housekeepingRun   metric = "miniwatch_housekeeping_last_run_timestamp_seconds"
	archivePuzzles    metric = "miniwatch_archive_puzzles"
	downloadsBlocked  metric = "miniwatch_downloads_blocked"
	outboxEntries     metric = "miniwatch_outbox_entries"
	outboxOldestAge   metric = "miniwatch_outbox_oldest_age_seconds"
	updateNeeded      metric = "miniwatch_outbox_update_needed"
	storeReadable     metric = "miniwatch_store_readable"
	upstreamRequests  metric = "miniwatch_upstream_requests_total"
)

// helpTexts has every metric that is exposed.
var helpTexts = map[metric]string{
	canaryHealth:      "1 for the watch's present health.",
	canaryFailure:     "1 for the kind of the last run's failure.",
	canaryAppStatus:   "1 for what the last run says of the app.",
	canaryStageTime:   "How long each stage of the last run took.",
	canaryLastRun:     "When the watch last ran, or 0.",
	canaryLastSuccess: "When the watch last passed, or 0.",
	tokenExpiry:       "When the GitHub token expires, or 0.",
	housekeepingRun:   "When housekeeping last ran, or 0.",
	archivePuzzles:    "Stored puzzles.",
	downloadsBlocked:  "1 while a 403 (refused) or a Retry-After (retry_after) from Crosshare stops downloads.",
	outboxEntries:     "Entries in the outbox.",
	outboxOldestAge:   "How long the oldest queued or held entry has waited, or 0.",
	updateNeeded:      "1 while Challenge Boards refuses this version.",
	storeReadable:     "0 while a database file cannot be read. The metrics that come from it are then absent.",
	upstreamRequests:  "Requests to other services, by status; 0 is no answer.",

	"process_cpu_seconds_total":     "CPU time used, by the program and by the system for it.",
	"process_resident_memory_bytes": "Memory that is resident.",
	"process_virtual_memory_bytes":  "Address space that is mapped.",
	"process_start_time_seconds":    "When the process started.",
	"process_open_fds":              "Open file descriptors.",
	"process_max_fds":               "The limit on open file descriptors.",
}

// series names one series of the metric. Each of labels comes from [label].
func (m metric) series(labels ...string) string {
	if len(labels) == 0 {
		return string(m)
	}
	return string(m) + "{" + strings.Join(labels, ",") + "}"
}

func (m metric) kind() string {
	if strings.HasSuffix(string(m), "_total") {
		return "counter"
	}
	return "gauge"
}

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func label[T ~string](name string, value T) string {
	return name + `="` + labelEscapes.Replace(string(value)) + `"`
}

// describeSamples puts a HELP and a TYPE line before each metric's samples,
// since the library has no help texts. It drops the metrics that we have none for.
func describeSamples(samples string) []byte {
	var described []byte
	var previous metric
	for sample := range strings.Lines(samples) {
		name := metric(sample[:strings.IndexAny(sample, "{ ")])
		help, exposed := helpTexts[name]
		if !exposed {
			continue
		}
		if name != previous {
			described = fmt.Appendf(described, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, name.kind())
		}
		described = append(described, sample...)
		previous = name
	}
	return described
}
