package issuer

// update is what some reports add to a thread.
type update struct {
	// reports are those worth writing.
	reports []Report
	// state is what the issue is left in, whether or not there are any.
	state mark
}

// plan decides which reports to write on the thread.
func (f *filing) plan() update {
	u := update{state: f.thread.latest()}
	u.state.Note = false
	// A reporter's checks come in order, whatever its clock says.
	made := f.thread.lastCheckBy(f.reporter)
	checks := f.clocks.date(f.thread.unfiled(f.reports))
	for n, check := range checks {
		made = later(made, check.made)
		isLate := made.Add(f.clocks.doubt).Before(u.state.At) // another reporter has checked since

		showsFailure := u.state.Failing && (isOpen(f.thread.issue) || len(u.reports) > 0)
		isRecovery := showsFailure && !check.Failing && !isLate
		endsSummary := len(u.reports) > 0 && n == len(checks)-1
		if isNewFailure(check.Report, u.state) || isRecovery || endsSummary {
			u.reports = append(u.reports, check.Report)
		}

		if !isLate {
			u.state = mark{
				At:        later(made, u.state.At),
				Failing:   check.Failing,
				Diagnosis: digest(check.Diagnosis),
				Reporter:  f.reporter,
			}
		}
		u.state.Report = digest(check.ID)
	}
	return u
}

// isNewFailure is true of any failure but a quiet one that the issue already shows.
func isNewFailure(report Report, state mark) bool {
	isShown := state.Failing && state.Diagnosis == digest(report.Diagnosis)
	isRepeat := report.Quiet && isShown
	return report.Failing && !isRepeat
}
