package main

import (
	"fmt"
	"os"
	"strconv"

	"github.com/miniwatch/miniwatch/internal/app"
	"github.com/miniwatch/miniwatch/internal/base/text"
	"github.com/miniwatch/miniwatch/outbox/boards"
)

// rowsPerBlock is how many rows are lined up together, and so held in memory.
const rowsPerBlock = 1000

// reportEntries prints entries as they are read. They stand even if the command fails with failure.
func reportEntries(c *cli, entries app.EntrySeq, failure error) error {
	var err error
	if c.JSON {
		c.printed = true
		err = app.WriteEntries(os.Stdout, entries, failure)
	} else {
		err = printEntryTable(entries)
	}
	if err != nil {
		return err
	}
	return failure
}

func printEntryTable(entries app.EntrySeq) error {
	block := [][]string{{"ID", "PLAYER", "DATE", "TITLE", "TIME", "STATE"}}
	printBlock := func() error {
		return printText(func(p printer) {
			for _, row := range block {
				p.row(row...)
			}
		})
	}
	isEmpty := true
	for entry, err := range entries {
		if err != nil {
			return err
		}
		isEmpty = false
		block = append(block, entryRow(entry))
		if len(block) < rowsPerBlock {
			continue
		}
		if err := printBlock(); err != nil {
			return err
		}
		block = block[:0]
	}
	if isEmpty {
		block = [][]string{{"Nothing is waiting."}}
	}
	return printBlock()
}

func entryRow(entry app.Entry) []string {
	state := string(entry.State)
	if entry.Reason != "" {
		state += " (" + entry.Reason + "): " + entry.Detail
	}
	if earlier := entry.Replaces; earlier != nil {
		state += "; replaces " + describeSolve(earlier.ElapsedMs, earlier.Completion)
	}
	if !entry.ResendAt.IsZero() {
		state += "; needs one more flush after " + text.Stamp(entry.ResendAt) + ", as an older result may land late"
	}
	result := entry.Result
	return []string{
		strconv.FormatInt(entry.ID, 10),
		entry.Player,
		result.PublishedOn.String(),
		text.Clip(result.PuzzleTitle, 40),
		describeSolve(result.ElapsedMs, result.CompletionType),
		state,
	}
}

// describeSolve returns "1:31", or "1:31 (hinted)" for a solve that does not rank.
func describeSolve(elapsedMs int64, completion boards.Completion) string {
	if completion == boards.Clean || completion == "" {
		return text.Stopwatch(elapsedMs)
	}
	return fmt.Sprintf("%s (%s)", text.Stopwatch(elapsedMs), completion)
}
