package app

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// The script stages its rows in a table, and merges them in the database. That
// way it also corrects what an earlier script loaded, though the data directory
// that writes it, such as a workflow's, may know nothing of that. D1 takes no
// transaction, temporary table or statement over 100 kB.
const (
	sqlPrologue = `-- Crosshare's daily minis by date, written by miniwatch. Load it as often as you like.
CREATE TABLE IF NOT EXISTS crosshare_minis (date TEXT PRIMARY KEY, id TEXT NOT NULL, first_seen_at TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS crosshare_minis_by_id ON crosshare_minis (id);
CREATE TABLE IF NOT EXISTS crosshare_former_ids (date TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (date, id));
DROP TABLE IF EXISTS crosshare_incoming;
CREATE TABLE crosshare_incoming (date TEXT PRIMARY KEY, id TEXT NOT NULL, first_seen_at TEXT NOT NULL);
`
	sqlEpilogue = `INSERT OR IGNORE INTO crosshare_former_ids (date, id) SELECT date, id FROM crosshare_minis
  WHERE date IN (SELECT date FROM crosshare_incoming) OR id IN (SELECT id FROM crosshare_incoming);
DELETE FROM crosshare_former_ids WHERE (date, id) IN (SELECT date, id FROM crosshare_incoming);
DELETE FROM crosshare_minis WHERE (date, id) IN (SELECT date, id FROM crosshare_former_ids);
INSERT INTO crosshare_minis (date, id, first_seen_at) SELECT date, id, first_seen_at FROM crosshare_incoming WHERE true
  ON CONFLICT (date) DO UPDATE SET first_seen_at = min(first_seen_at, excluded.first_seen_at);
DROP TABLE crosshare_incoming;
`
	rowsPerStatement = 100
)

// WriteSQL writes the registry as a script that SQLite and Cloudflare D1 can
// load again and again.
func (r *Registry) WriteSQL(ctx context.Context, w io.Writer, since string) error {
	days, err := r.daysSince(ctx, since)
	if err != nil {
		return err
	}
	var minis, formerIDs []string
	for _, day := range days {
		if !hasNoMini(day) {
			minis = append(minis, sqlRow(day.Date.String(), day.ID, day.FirstSeenAt.Format(time.RFC3339)))
		}
		for _, id := range day.FormerIDs {
			formerIDs = append(formerIDs, sqlRow(day.Date.String(), id))
		}
	}

	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	fmt.Fprint(out, sqlPrologue)
	writeInserts(out, "INSERT INTO crosshare_incoming (date, id, first_seen_at)", minis)
	writeInserts(out, "INSERT OR IGNORE INTO crosshare_former_ids (date, id)", formerIDs)
	fmt.Fprint(out, sqlEpilogue)
	return out.Flush()
}

func writeInserts(out *bufio.Writer, insert string, rows []string) {
	for chunk := range slices.Chunk(rows, rowsPerStatement) {
		fmt.Fprintf(out, "%s VALUES\n  %s;\n", insert, strings.Join(chunk, ",\n  "))
	}
}

func sqlRow(values ...string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}
