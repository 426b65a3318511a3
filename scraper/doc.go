// Package scraper downloads Crosshare's daily mini crosswords. It stores
// nothing; package archive adds that.
//
//	client, err := scraper.New(scraper.Config{Contact: "you@example.org"})
//	...
//	mini, err := client.Newest(ctx)
//
// Each step has two routes. A listing is read from the JSON in its page, else
// from the visible cards. A puzzle is read from the JSON in its page, else from
// Crosshare's .puz export, and is then marked Lossy.
//
// A failure of the site is an [*Error]. Each error matches its [miniwatch.Kind]:
//
//	if errors.Is(err, scraper.Markup) { ... }
//
// The client is a guest. It names itself, paces its requests, honours
// Retry-After, takes 403 as final and follows no redirect off the site. If 30
// requests are waiting for their turn, one more fails as [miniwatch.TooSoon].
//
// Crosshare's robots.txt turns crawlers away and its terms forbid mirroring:
// fetch only what a person asked for, and get Crosshare's consent before you
// schedule or share.
package scraper
