package archive

import (
	"bytes"
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

// merger stores one reading. A day has one id, and an id has one day: where the
// reading and the archive conflict, the newer wins, and the other's id is kept
// as a former id. A day that the reading merely lacks stays as it is.
type merger struct {
	archive  *Archive
	conn     *sqlite.Conn
	reading  reading
	isImport bool
	// supersedes reports whether the reading is newer than a listing fetched at that time.
	supersedes func(fetched time.Time) bool

	isNewer bool // than the stored listing of its own month
	changed bool
}

// mergeLive stores a reading that has just come from the site, and so is newer
// than all that is stored, whatever the clocks said.
func (a *Archive) mergeLive(c *sqlite.Conn, r reading) error {
	m := merger{archive: a, conn: c, reading: r, supersedes: func(time.Time) bool { return true }}
	if err := m.merge(); err != nil {
		return err
	}
	return mendFutureTimes(c, r.fetched)
}

// mendFutureTimes corrects what was seen under a fast clock: it was seen by now
// at the latest. It leaves a day that has not begun, since our clock may be slow.
func mendFutureTimes(c *sqlite.Conn, now time.Time) error {
	args := []any{sqlite.Micros(now), sqlite.Micros(clock.Horizon(now)), puzzle.DateOf(now).String()}
	err := c.Exec("UPDATE entries SET first_seen = ? WHERE first_seen > ? AND date <= ?", args...)
	if err != nil {
		return err
	}
	return c.Exec("UPDATE former_ids SET seen = ? WHERE seen > ? AND date <= ?", args...)
}

// mergeImported stores a reading from a backup, and reports whether that changed anything.
func (a *Archive) mergeImported(c *sqlite.Conn, r reading) (changed bool, err error) {
	now := a.now()
	supersedes := func(fetched time.Time) bool {
		// The site's own progress is proof even if it is our clock that is behind.
		provedLater := r.reached != nil && sqlite.Micros(*r.reached) > sqlite.Micros(fetched)
		return provedLater || isLater(r.fetched, fetched, now)
	}
	m := merger{archive: a, conn: c, reading: r, isImport: true, supersedes: supersedes}
	err = m.merge()
	return m.changed, err
}

// isLater compares two stored times. One that lies ahead of now loses to one that does not.
func isLater(t, other, now time.Time) bool {
	switch {
	case other.IsZero():
		return true
	case clock.Ahead(t, now) != clock.Ahead(other, now):
		return clock.Ahead(other, now)
	default:
		return sqlite.Micros(t) > sqlite.Micros(other)
	}
}

func (m *merger) merge() (err error) {
	m.isNewer, err = m.supersedesMonth(m.reading.month)
	if err != nil {
		return err
	}
	for _, entry := range m.reading.entries {
		if err := m.mergeEntry(entry); err != nil {
			return err
		}
	}
	for _, former := range m.reading.formerIDs {
		if err := m.mergeFormerID(former); err != nil {
			return err
		}
	}
	if m.isNewer {
		if err := m.dropMovedMinis(); err != nil {
			return err
		}
		if err := m.stampMonth(); err != nil {
			return err
		}
	}
	return m.countDays(m.reading.month)
}

func (m *merger) supersedesMonth(month scraper.Month) (bool, error) {
	stored, err := m.archive.readMonth(m.conn, month)
	return m.supersedes(stored.fetched), err
}

func (m *merger) mergeEntry(entry readEntry) error {
	related, err := m.pairs("WHERE date = ? OR id = ?", entry.Date.String(), entry.ID)
	if err != nil {
		return err
	}
	if slices.Contains(related, entry.pair()) {
		return m.update(entry)
	}
	isListedTwice := func(p pair) bool { return p.date != entry.Date && m.reading.lists(p) }
	conflicts := slices.DeleteFunc(related, isListedTwice)

	// A page that is only partly understood may have its days wrong.
	isMove := slices.ContainsFunc(conflicts, func(p pair) bool { return p.id == entry.ID })
	if isMove && m.reading.drifted {
		return nil
	}
	wasLost, err := m.isFormer(entry.pair())
	if err != nil {
		return err
	}
	wins, err := m.supersedesAll(conflicts)
	if err != nil {
		return err
	}
	dayIsEmpty := !slices.ContainsFunc(conflicts, func(p pair) bool { return p.date == entry.Date })
	switch {
	case wasLost && !m.isNewer:
		return nil
	case !wins:
		return m.addFormer(entry.pair(), m.reading.fetched)
	case wasLost && dayIsEmpty:
		// We took the mini off this day for another month's sake, and both may list
		// it. They would take it from each other for ever, so ask the other again.
		return m.insert(entry, conflicts, m.expireMonthOf)
	default:
		return m.insert(entry, conflicts, m.retire)
	}
}

func (m *merger) supersedesAll(conflicts []pair) (bool, error) {
	for _, conflict := range conflicts {
		wins, err := m.supersedesMonth(scraper.MonthOf(conflict.date))
		if err != nil || !wins {
			return false, err
		}
	}
	return true, nil
}

// insert gives a day its id, after resolving each entry that conflicts with it.
func (m *merger) insert(entry readEntry, conflicts []pair, resolve func(pair) error) error {
	for _, conflict := range conflicts {
		if err := resolve(conflict); err != nil {
			return err
		}
	}
	if err := m.exec("DELETE FROM former_ids WHERE date = ? AND id = ?", entry.Date.String(), entry.ID); err != nil {
		return err
	}
	return m.exec("INSERT INTO entries (date, id, doc, first_seen) VALUES (?, ?, ?, ?)",
		entry.Date.String(), entry.ID, entry.doc, sqlite.Micros(entry.firstSeen))
}

// update merges an entry whose day has that id already.
func (m *merger) update(entry readEntry) error {
	date := entry.Date.String()
	if m.isImport {
		err := m.exec("UPDATE entries SET first_seen = ?1 WHERE date = ?2 AND first_seen > ?1",
			sqlite.Micros(entry.firstSeen), date)
		if err != nil {
			return err
		}
	}
	if !m.isNewer {
		return nil
	}

	var stored []byte
	if err := m.conn.Row("SELECT doc FROM entries WHERE date = ?", date).Scan(&stored); err != nil {
		return err
	}
	if bytes.Equal(stored, entry.doc) {
		return nil
	}
	under, over := stored, entry.doc
	if entry.Width == 0 { // it is from a card, which says less than we know
		under, over = over, under
	}
	return m.exec("UPDATE entries SET doc = ? WHERE date = ?", jsondoc.Overlay(under, over), date)
}

func (m *merger) mergeFormerID(former formerID) error {
	lost := pair{date: former.Date, id: former.ID}
	held, err := m.pairs("WHERE date = ? AND id = ?", lost.date.String(), lost.id)
	if err != nil {
		return err
	}
	if len(held) > 0 {
		if !m.isNewer {
			return nil // the day has got it back since
		}
		if err := m.retire(lost); err != nil {
			return err
		}
	}
	return m.addFormer(lost, former.SeenAt)
}

// dropMovedMinis empties each day that the reading lacks, if its mini is on another day.
func (m *merger) dropMovedMinis() error {
	if len(m.reading.entries) == 0 || m.reading.drifted {
		return nil
	}
	first, last := span(m.reading.month)
	doubled, err := m.pairs(`WHERE date BETWEEN ? AND ?
		AND EXISTS (SELECT 1 FROM entries AS other WHERE other.id = entries.id AND other.date <> entries.date)`,
		first, last)
	if err != nil {
		return err
	}
	for _, moved := range slices.DeleteFunc(doubled, m.reading.lists) {
		if err := m.retire(moved); err != nil {
			return err
		}
	}
	return nil
}

// retire takes an id off its day.
func (m *merger) retire(p pair) error {
	if err := m.exec("DELETE FROM entries WHERE date = ?", p.date.String()); err != nil {
		return err
	}
	if err := m.addFormer(p, m.reading.fetched); err != nil {
		return err
	}
	return m.expireMonthOf(p)
}

// expireMonthOf marks another month's listing as out of date, and as proving
// nothing from p's day on.
func (m *merger) expireMonthOf(p pair) error {
	month := scraper.MonthOf(p.date)
	if month == m.reading.month {
		return nil
	}
	err := m.exec("UPDATE months SET expires = 0, etag = '', reached = min(reached, ?) WHERE month = ?",
		sqlite.Micros(p.date.Start()), month.String())
	if err != nil {
		return err
	}
	return m.countDays(month)
}

func (m *merger) isFormer(p pair) (is bool, err error) {
	err = m.conn.Row("SELECT EXISTS (SELECT 1 FROM former_ids WHERE date = ? AND id = ?)", p.date.String(), p.id).
		Scan(&is)
	return is, err
}

func (m *merger) addFormer(p pair, seen time.Time) error {
	return m.exec(`INSERT INTO former_ids (date, id, seen) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET seen = excluded.seen WHERE excluded.seen < seen`,
		p.date.String(), p.id, sqlite.Micros(seen))
}

func (m *merger) stampMonth() error {
	r := m.reading
	reached, err := r.siteReached(m.conn)
	if err != nil {
		return err
	}
	return m.exec(`INSERT INTO months (month, fetched, expires, reached, etag, days, extra) VALUES (?, ?, ?, ?, ?, 0, ?)
		ON CONFLICT DO UPDATE SET fetched = excluded.fetched, expires = excluded.expires, reached = excluded.reached,
			etag = excluded.etag, extra = coalesce(excluded.extra, extra)`,
		r.month.String(), sqlite.Micros(r.fetched), sqlite.Micros(r.expires), sqlite.Micros(reached), r.etag, r.extra)
}

// countDays brings a month's set of listed days into line with its entries.
func (m *merger) countDays(month scraper.Month) error {
	first, last := span(month)
	return m.conn.Exec(`UPDATE months SET days =
		(SELECT coalesce(sum(1 << substr(date, 9)), 0) FROM entries WHERE date BETWEEN ? AND ?) WHERE month = ?`,
		first, last, month.String())
}

// pairs returns the stored entries that the rest of a query selects.
func (m *merger) pairs(selection string, args ...any) ([]pair, error) {
	scan := func(row sqlite.Row) (p pair, err error) {
		err = row.Scan(m.archive.dateColumn(&p.date), &p.id)
		return p, err
	}
	return sqlite.All(m.conn, scan, "SELECT date, id FROM entries "+selection, args...)
}

// exec runs a statement, and notes whether it changed anything.
func (m *merger) exec(statement string, args ...any) error {
	rows, err := m.conn.Changed(statement, args...)
	m.changed = m.changed || rows > 0
	return err
}
