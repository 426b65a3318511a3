package boards_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/outbox"
	"github.com/miniwatch/miniwatch/outbox/boards"
	"github.com/miniwatch/miniwatch/scraper/puzzle"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "boards")
	defer os.RemoveAll(dir)
	standIn := fixtures.NewBoards(time.Now)
	server := httptest.NewServer(standIn)
	defer server.Close()

	store, err := outbox.Open(ctx, filepath.Join(dir, "outbox.db"), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	client, err := boards.New(store, boards.Config{Dir: dir, URL: server.URL, ClientHeader: "linux/1.6.1"})
	if err != nil {
		log.Fatal(err)
	}

	now := time.Now()
	if _, err := client.Submit(ctx, "me", boards.NewResult("aCrosshareID", puzzle.DateOf(now), boards.Clean, 91*time.Second, now)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Flush(ctx)) // held: the player is on no board yet

	if _, err := client.Join(ctx, "me", standIn.Invite(), "Solver"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(client.Flush(ctx))
	// Output:
	// 0 <nil>
	// 1 <nil>
}
