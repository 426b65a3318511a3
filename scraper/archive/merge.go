package archive

import (
	"slices"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/clock"
	"github.com/miniwatch/miniwatch/internal/base/jsondoc"
	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
)

// merger stores one reading. A day has one id, and an id has one day: where the
// reading and the archive conflict, the newer wins, and the other's id is kept
// as a former id. A day that the reading merely lacks stays as it is.
type merger struct {
	archive *Archive
	conn    *sqlite.Conn
	reading reading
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
	// A change that was seen under a fast clock would be news until that time came.
	return c.Exec("UPDATE former_ids SET seen = ? WHERE seen > ?",
		sqlite.Micros(r.fetched), sqlite.Micros(clock.Horizon(r.fetched)))
}

// mergeImported stores a reading from a backup, and reports whether that changed anything.
func (a *Archive) mergeImported(c *sqlite.Conn, r reading) (changed bool, err error) {
	now := a.now()
	supersedes := func(fetched time.Time) bool {
		// The site's own progress is proof even if it is our clock that is behind.
		provedLater := r.reached != nil && sqlite.Micros(*r.reached) > sqlite.Micros(fetched)
		return provedLater || isLater(r.fetched, fetched, now)
	}
	m := merger{archive: a, conn: c, reading: r, supersedes: supersedes}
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
	conflicts := slices.DeleteFunc(related, func(p pair) bool { return p.date != entry.Date && m.reading.lists(p) })

	// A page that is only partly understood may have its days wrong.
	isMove := slices.ContainsFunc(conflicts, func(p pair) bool { return p.id == entry.ID })
	if isMove && m.reading.drifted {
		return nil
	}
	wasLost, err := m.isFormer(entry.pair())
	if err != nil {
		return err
	}
	if wasLost && !m.isNewer {
		return nil
	}
	for _, conflict := range conflicts {
		wins, err := m.supersedesMonth(scraper.MonthOf(conflict.date))
		if err != nil {
			return err
		}
		if !wins {
			return m.addFormer(entry.pair(), m.reading.fetched)
		}
	}

	// If we took this mini off its day for another month's sake, and the day still
	// lists it, both months do. Letting the later reading win would never end.
	dayIsEmpty := !slices.ContainsFunc(conflicts, func(p pair) bool { return p.date == entry.Date })
	if wasLost && dayIsEmpty {
		conflicts = nil
	}
	return m.insert(entry, conflicts)
}

// insert gives a day its id, in place of the entries that conflict with it.
func (m *merger) insert(entry readEntry, conflicts []pair) error {
	for _, conflict := range conflicts {
		if err := m.retire(conflict); err != nil {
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
	// Taking the earlier time mends one from a fast clock. One before the day may be from a slow clock.
	if !entry.firstSeen.Before(entry.Date.Start()) {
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

// retire takes an id off its day. If that is in another month, the month's
// listing is evidently out of date, and says nothing of the day any more.
func (m *merger) retire(p pair) error {
	if err := m.exec("DELETE FROM entries WHERE date = ?", p.date.String()); err != nil {
		return err
	}
	if err := m.addFormer(p, m.reading.fetched); err != nil {
		return err
	}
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
