package boards_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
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
	defer client.Close()

	now := time.Now()
	solve := boards.NewResult("aCrosshareID", puzzle.DateOf(now), boards.Clean, 91*time.Second, now)
	if _, err := client.Submit(ctx, "me", solve); err != nil {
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

func ExampleClient_Create() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "boards")
	defer os.RemoveAll(dir)
	server := httptest.NewServer(fixtures.NewBoards(time.Now))
	defer server.Close()

	store, err := outbox.Open(ctx, filepath.Join(dir, "outbox.db"), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	client, err := boards.New(store, boards.Config{Dir: dir, URL: server.URL})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	club := boards.NewBoard{Name: "Teapot Club", RankingMode: boards.FastestTime}
	created, err := client.Create(ctx, "me", club, "Solver")
	if err != nil {
		log.Fatal(err)
	}
	joined, err := client.Join(ctx, "guest", created.InviteLink, "Guest")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s has %d players, ranked by %s\n", joined.Name, joined.PlayerCount, joined.RankingMode.Label())
	// Output: Teapot Club has 2 players, ranked by fastest time
}

func ExampleScanResults() {
	file := `{"sourceId":"crosshare_daily_mini","publishedOn":"2026-11-20","completedAt":"2026-11-20T07:30:00Z",
		"elapsedMs":91000,"completionType":"clean"}
		{"sourceId":"crosshare_daily_mini"}`
	for result, err := range boards.ScanResults(strings.NewReader(file)) {
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(result.PublishedOn, result.ElapsedMs)
	}
	// Output:
	// 2026-11-20 91000
	// record 2, at line 3: elapsedMs is missing; give the solving time in milliseconds
}
