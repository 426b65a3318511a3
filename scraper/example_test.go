package scraper_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http/httptest"
	"time"

	"github.com/miniwatch/miniwatch/fixtures"
	"github.com/miniwatch/miniwatch/scraper"
)

func Example() {
	now := func() time.Time { return time.Date(2026, time.December, 15, 12, 0, 0, 0, time.UTC) }
	site := fixtures.NewCrosshare(now)
	server := httptest.NewServer(site)
	defer server.Close()

	client, err := scraper.New(scraper.Config{BaseURL: server.URL, Now: now})
	if err != nil {
		log.Fatal(err)
	}
	mini, err := client.Newest(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mini.Date, mini.Title, mini.Rows[1])

	site.SetMarkup(fixtures.Redesigned)
	_, err = client.Newest(context.Background())
	fmt.Println(errors.Is(err, scraper.Markup))
	// Output:
	// 2026-12-15 Seaside Game [S H O R E]
	// true
}
