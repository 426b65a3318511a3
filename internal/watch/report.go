package watch

import (
	"cmp"
	"fmt"

	"github.com/miniwatch/miniwatch/canary"
	"github.com/miniwatch/miniwatch/internal/base/version"
	"github.com/miniwatch/miniwatch/issuer"
)

// reportOf words a run for the issue.
func (r *reporter) reportOf(run canary.Run) issuer.Report {
	return issuer.Report{
		ID:        run.ID,
		At:        run.StartedAt,
		Failing:   run.Status != canary.Pass,
		Quiet:     run.Quiet,
		Diagnosis: run.Diagnosis(),
		Summary:   cmp.Or(run.Diagnosis(), "all stages pass"),
		Detail:    fmt.Sprintf("%s\n%s check by miniwatch %s", run.Verdict, run.Trigger, version.Full()),
		Link:      r.github.RunLink,
	}
}
