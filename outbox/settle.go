package outbox

import "time"

// settle records the outcomes of attempts.
func (p *pass[T]) settle(w writer, attempts []attempt) error {
	for _, a := range attempts {
		if err := p.settleHolds(w, a); err != nil {
			return err
		}
		if err := p.settleEntry(w, a); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass[T]) settleHolds(w writer, a attempt) error {
	switch {
	case a.outcome.isFinal():
		return w.liftHolds(p.queue.name, a.row.Group)
	case a.outcome.holdsMany():
		return w.placeHold(p.queue.name, a.row.Group, a.outcome)
	default:
		return nil
	}
}

func (p *pass[T]) settleEntry(w writer, a attempt) error {
	inDoubt, err := w.isInDoubt(a.row)
	if err != nil {
		return err
	}
	if inDoubt && a.endsDoubt() {
		if err := w.endDoubts(a.row, a.began); err != nil {
			return err
		}
	}
	// The entry may have been superseded, dropped or amended since it was claimed.
	r, err := findRow(w.Conn, "WHERE id = ?", a.row.ID)
	if err != nil || r == nil {
		return err
	}
	a.applyTo(r, w.now)
	if err := w.saveState(r); err != nil {
		return err
	}

	if !inDoubt && r.Doubt.IsZero() && !r.isToBeSent() {
		return nil
	}
	p.tried[r.ID] = true
	return w.scheduleResend(r)
}

// endsDoubt reports whether the attempt puts right whatever landed before it,
// or was a resend that the server will not take.
func (a attempt) endsDoubt() bool {
	return a.outcome.state == Delivered || (a.outcome.state == Rejected && a.row.awaitsResend())
}

// applyTo changes r, which is the attempt's entry as it stands now.
func (a attempt) applyTo(r *row, now time.Time) {
	o := a.outcome
	if o.isUnknown() {
		r.noteMayLand(now)
	}
	if a.cancelled {
		return
	}
	if o.holdsMany() {
		// Waiting costs no attempt, and the entry goes as soon as the hold is lifted.
		if r.State.Pending() {
			r.setState(Queued)
		}
		return
	}

	r.Attempts++
	overtaken := !r.isToBeSent() || r.Key != a.row.Key
	switch {
	case o.state == Delivered:
		if overtaken {
			r.noteLanded(now)
		}
		r.setState(Delivered)
	case overtaken:
		// Only a delivery overrules what has become of it.
	case r.awaitsResend():
		r.Due = a.nextDue(r, now)
	case o.isRetry():
		r.setOutcome(Outcome{state: Queued, reason: ReasonRetrying, detail: o.detail}, now)
		r.Due = a.nextDue(r, now)
	default:
		r.setOutcome(o, now)
	}
}

// nextDue returns when to try r again after an attempt that did not deliver it, or zero for never.
func (a attempt) nextDue(r *row, now time.Time) time.Time {
	switch {
	case a.outcome.isRetry():
		return dueAfter(now, retryPolicy.Wait(r.Attempts))
	case a.outcome.state == Held:
		return dueAfter(now, a.outcome.wait)
	default:
		return time.Time{}
	}
}
