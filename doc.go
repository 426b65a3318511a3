// Package miniwatch holds the words that all of the module's packages share:
// the [Kind] of a failure, the [StorageError] of a database file, and the
// [Freshness] of a stored answer.
//
// The work is done by the packages below it:
//
//   - scraper downloads Crosshare's daily mini, and scraper/archive keeps it.
//   - scraper/puzzle reads and writes puzzle files.
//   - canary checks a service on a schedule, and issuer keeps a GitHub issue in step with it.
//   - outbox is a durable queue, and outbox/boards delivers results through it.
//   - fixtures has stand-ins for the services, for tests.
package miniwatch
