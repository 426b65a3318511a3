package archive_test

import (
	"context"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/scraper"
	"github.com/miniwatch/miniwatch/scraper/archive"
)

func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "archive")
	defer os.RemoveAll(dir)
	site := fixtures.NewCrosshare(time.Now)
	server := httptest.NewServer(site)
	defer server.Close()

	client, err := scraper.New(scraper.Config{BaseURL: server.URL})
	if err != nil {
		log.Fatal(err)
	}
	store, err := archive.Open(ctx, dir, client)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()

	_, freshness, err := store.Puzzle(ctx, scraper.Ref{}, archive.Default)
	fmt.Println(freshness.Stale, err)

	site.SetMarkup(fixtures.Redesigned)
	_, freshness, err = store.Puzzle(ctx, scraper.Ref{}, archive.Refresh)
	fmt.Println(freshness.Stale, freshness.Error.Kind, err)
	// Output:
	// false <nil>
	// true markup <nil>
}
