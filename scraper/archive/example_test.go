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

func ExampleArchive_Changes() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "archive")
	defer os.RemoveAll(dir)
	today := time.Date(2026, time.December, 15, 12, 0, 0, 0, time.UTC)
	now := func() time.Time { return today }
	site := fixtures.NewCrosshare(now)
	server := httptest.NewServer(site)
	defer server.Close()

	client, err := scraper.New(scraper.Config{BaseURL: server.URL, Now: now})
	if err != nil {
		log.Fatal(err)
	}
	store, err := archive.Open(ctx, dir, client)
	if err != nil {
		log.Fatal(err)
	}
	defer store.Close()
	month := scraper.MonthOf(client.Today())
	if _, err := store.Listing(ctx, month, archive.Default); err != nil {
		log.Fatal(err)
	}

	// Crosshare gives today another mini.
	corrected := fixtures.Daily(today)
	corrected.ID = "theCorrectedMini"
	site.Publish(today, corrected)
	if _, err := store.Listing(ctx, month, archive.Refresh); err != nil {
		log.Fatal(err)
	}

	changes, err := store.Changes(ctx, time.Time{})
	fmt.Println(changes, err)
	// Output:
	// [the mini of 2026-12-15 changed from madeUpMiniOf20261215 to theCorrectedMini] <nil>
}
