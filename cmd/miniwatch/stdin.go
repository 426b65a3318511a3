package main

import (
	"context"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/miniwatch/miniwatch/internal/base/disk"
	"github.com/miniwatch/miniwatch/internal/base/text"
)

const maxSecret = 8 << 10

// interruptible returns a reader of r that fails as soon as ctx ends. A read
// from a pipe or a terminal cannot be cancelled, so that is left behind.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, r)
		writer.CloseWithError(err)
	}()
	return reader
}

// readSecret reads all of stdin, or from a terminal one line, which is not shown.
func readSecret(ctx context.Context, prompt string) (string, error) {
	if !isTerminal(os.Stdin) {
		secret, err := io.ReadAll(io.LimitReader(text.Decode(interruptible(ctx, os.Stdin)), maxSecret))
		return string(secret), err
	}

	terminal := int(os.Stdin.Fd())
	before, err := term.GetState(terminal)
	if err != nil {
		return "", err
	}
	note("%s", prompt)
	line, err := disk.Await(ctx, func() ([]byte, error) { return term.ReadPassword(terminal) })
	if ctx.Err() != nil {
		_ = term.Restore(terminal, before) // ReadPassword is still waiting, with the echo off
	}
	return string(line), err
}
