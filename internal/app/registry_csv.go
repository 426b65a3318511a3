package app

import (
	"context"
	"encoding/csv"
	"io"
	"strings"
	"time"
)

// WriteCSV writes what [Registry.List] returns. Former ids are parted by spaces.
func (r *Registry) WriteCSV(ctx context.Context, w io.Writer, since string) error {
	registry, err := r.List(ctx, since)
	if err != nil {
		return err
	}
	rows := [][]string{{"date", "id", "firstSeenAt", "formerIds"}}
	for _, entry := range registry.Entries {
		rows = append(rows, []string{
			entry.Date.String(),
			csvText(entry.ID),
			entry.FirstSeenAt.Format(time.RFC3339),
			csvText(strings.Join(entry.FormerIDs, " ")),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// csvText keeps a spreadsheet from running a cell as a formula.
func csvText(cell string) string {
	if strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
