package miniwatch_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/miniwatch/miniwatch"
	"github.com/miniwatch/miniwatch/outbox"
)

func ExampleStorageError() {
	dir, _ := os.MkdirTemp("", "storage")
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "outbox.db")
	if err := os.WriteFile(path, []byte("This is a shopping list, and no database."), 0o600); err != nil {
		log.Fatal(err)
	}

	_, err := outbox.Open(context.Background(), path, nil)

	fmt.Println(miniwatch.KindOf(err))
	if failure, ok := errors.AsType[*miniwatch.StorageError](err); ok {
		fmt.Println(filepath.Base(failure.Path), failure.Cause == miniwatch.Damaged)
	}
	// Output:
	// storage
	// outbox.db true
}
