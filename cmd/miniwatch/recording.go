package main

import (
	"context"
	"fmt"
	"os"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/canary/evidence"
	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/fail"
)

// awaitRecording is for a file that a person named, which may be a pipe.
func awaitRecording(ctx context.Context, path string) (*evidence.Recording, error) {
	return disk.Await(ctx, func() (*evidence.Recording, error) { return readRecording(path) })
}

func readRecording(path string) (*evidence.Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	recording, err := evidence.Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return recording, nil
}

// checkRecordingPath lets --record replace an earlier recording, and no other file.
func checkRecordingPath(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 {
		return nil // writing it will name any other fault
	}
	if _, err := readRecording(path); err != nil {
		return fail.New(miniwatch.Exists, "%s is already there and is not a recording; name another file", path)
	}
	return nil
}

// writeRecording keeps the file private, since it holds a puzzle.
func writeRecording(path string, recording *evidence.Recording) error {
	return disk.Replace(path, 0o600, recording.Write)
}
