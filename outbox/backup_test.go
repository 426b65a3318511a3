package outbox_test

import (
	"bytes"
	"database/sql"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/backup"
	. "github.com/miniwatch/miniwatch/internal/base/testkit"
	"github.com/miniwatch/miniwatch/outbox"
)

// score is a payload that can be checked.
type score struct {
	Player string `json:"player"`
	Points int    `json:"points"`
}

func (s score) CheckEntry(key, _ string, _ time.Time) error {
	if s.Points < 0 || key != s.Player {
		return errors.New("no such score")
	}
	return nil
}

// scores adds a queue to m, with the score of each player.
func scores(m *machine, players ...string) *outbox.Queue[score] {
	q := outbox.NewQueue[score](m.store, "scores")
	for _, player := range players {
		Must(q.Enqueue(m.t.Context(), outbox.Message[score]{Key: player, Payload: score{Player: player, Points: 7}}))
	}
	return q
}

// alter changes the file behind the store's back, as damage or another program would.
func alter(m *machine, statement string, args ...any) {
	db := Must(sql.Open("sqlite", filepath.Join(m.dir, "outbox.db")))
	defer db.Close()
	Must(db.Exec(statement, args...))
}

func edited(records [][]byte, from, to string) [][]byte {
	return [][]byte{bytes.Replace(records[0], []byte(from), []byte(to), 1)}
}

func TestARecordWhosePayloadFailsItsChecksIsRefused(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	scores(m, "ada")
	records := m.export()
	for _, c := range []struct{ from, to, want string }{
		{from: `"points":7`, to: `"points":-7`, want: "no such score"},
		{from: `"points":7`, to: `"points":"7"`, want: "cannot be read"},
		{from: `"key":"ada"`, to: `"key":"eda"`, want: "no such score"},
		{from: `"queue"`, to: `"qeeue"`, want: "needs a stamp, a queue"},
	} {
		_, err := merge(t.Context(), m.store, edited(records, c.from, c.to))
		Fails(t, err, c.want)
	}
}

func TestADamagedPayloadIsCarriedButNeitherSentNorSpread(t *testing.T) {
	t.Parallel()
	for payload, wantState := range map[string]string{
		`{"player":"ada","points":-7}`:        "rejected:unreadable",
		"{\"player\":\"ada\",\"x\":\"\xff\"}": "rejected:unreadable",
		`{"player":`:                          "held:unreadable",
		"":                                    "held:unreadable",
	} {
		damaged := newMachine(t)
		scores(damaged, "ada")
		sound := damaged.export()
		alter(damaged, "UPDATE entries SET payload = CAST(? AS BLOB), updated = updated + 1", payload)
		carried := damaged.export()

		restored := newMachine(t)
		q := scores(restored)
		restored.merge(carried)
		Equal(t, "sent", deliverAll(t, q), nil)
		Equal(t, "states", states(t, q), []string{wantState})
		Equal(t, "payload", string(Must(q.List(t.Context(), outbox.Filter{}))[0].Raw), payload)

		healthy := newMachine(t)
		scores(healthy)
		healthy.merge(sound)
		healthy.merge(carried)
		damaged.merge(sound)
		for _, m := range []*machine{healthy, damaged} {
			Equal(t, "sent with a sound copy", deliverAll(t, scores(m)), []score{{Player: "ada", Points: 7}})
		}
	}
}

// roundTrip writes m's backup as a file, and merges that into a new machine.
func roundTrip(m *machine) (*machine, backup.Written) {
	partsOf := func(m *machine) []backup.Part {
		return []backup.Part{{Name: "outbox", Kinds: []string{backup.KindEntry}, Store: backup.StoreOf(m.store)}}
	}
	var file bytes.Buffer
	written := Must(backup.Write(m.t.Context(), &file, partsOf(m)))
	restored := newMachine(m.t)
	_, faults, err := backup.Merge(m.t.Context(), bytes.NewReader(file.Bytes()), partsOf(restored))
	OK(m.t, err)
	Equal(m.t, "faults of the import", faults, nil)
	return restored, written
}

func TestWhatIsExportedCanBeImported(t *testing.T) {
	t.Parallel()
	tooDeep := strings.Repeat("[", 9999) + strings.Repeat("]", 9999)
	oddities := []string{
		"queue = ''", "queue = 'other', payload = '" + tooDeep + "'",
		"key = CAST(x'ff0a' AS TEXT)", "detail = CAST(x'ff0a00' AS TEXT)",
		"payload = x'0a22780d220a'", "payload = x'0a2278220d0a'", "payload = x'22ff22'", "payload = 'null'",
		"stamp = 1 << 62", "stamp = 9223372036854775807",
		"at = 1 << 62", "at = -(1 << 62)", "created = 0", "created = 1 << 62", "updated = -(1 << 62)",
		"due = -1", "due = 1 << 62", "doubt = 1 << 62", "attempts = -1", "version = NULL", "extra = 'junk'",
	}
	m := newMachine(t)
	for _, oddity := range oddities {
		id := Must(m.Enqueue(t.Context(), message{Payload: "x"}))[0].ID
		alter(m, "UPDATE entries SET "+oddity+" WHERE id = ?", id)
	}
	restored, written := roundTrip(m)
	Equal(t, "written", written, backup.Written{Records: len(oddities)})
	Equal(t, "restored", len(restored.export()), len(oddities))
	Equal(t, "merged back", m.merge(m.export()), 0)
}

func TestAnEntryThatNoBackupCanHoldIsLeftOutAndNamed(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	Must(m.EnqueueAll(t.Context(), numbered(3)))
	alter(m, "UPDATE entries SET state = 'qeeued' WHERE id = 2")
	restored, written := roundTrip(m)
	Fails(t, written.Faults[0].Err, "outbox.db is damaged", "entry 2")
	Equal(t, "restored", restored.deliver(), []string{"1", "3"})
}

func TestEscapesInABackupMakeNoNewMessage(t *testing.T) {
	t.Parallel()
	const payload = "\u0085\u202e"
	m := newMachine(t)
	m.submit(payload)
	m.submitAt(Time(noon).Add(-time.Hour), payload)
	restored, _ := roundTrip(m)
	restored.submit(payload)
	restored.submitAt(Time(noon).Add(-time.Hour), payload)
	Equal(t, "states", restored.states(), []string{"queued:", "superseded:"})
}

func FuzzRecord(f *testing.F) {
	f.Add(`{"stamp":"1","queue":"q","key":"k","state":"queued","submittedAt":"2026-12-15T12:00:00Z","payload":"x"}`)
	f.Add(`{"stamp":"9","queue":"","key":"k","state":"held","submittedAt":"9999-12-31T23:59:59-23:00",` +
		`"dueAt":"1969-01-01T00:00:00Z","damagedPayload":"","novel":[1]}`)
	f.Fuzz(func(t *testing.T, record string) {
		m := newMachine(t)
		records := [][]byte{[]byte(record)}
		if _, err := merge(t.Context(), m.store, records); err != nil {
			return
		}
		Equal(t, "merged again", m.merge(records), 0)
		m.submit("later")
		_, written := roundTrip(m)
		Equal(t, "faults", written.Faults, nil)
	})
}
