// Package outbox is a durable queue for payloads that must reach a server that
// is sometimes down. It keeps them in SQLite, which any number of goroutines
// and processes may share.
//
//	store, err := outbox.Open(ctx, "outbox.db", nil)
//	scores := outbox.NewQueue[Score](store, "scores")
//	scores.Enqueue(ctx, outbox.Message[Score]{Key: "ada", Payload: Score{42}})
//	go scores.Run(ctx, send)
//
// An entry is on disk before [Queue.Enqueue] returns, and is delivered at least
// once. The [Handler] says what became of each attempt: [Deliver], [Retry],
// [Hold] or [Reject]. No number of failures drops an entry.
//
// # Order
//
// Of the entries with one key, the latest [Message.At] wins, and on a tie the
// later submission. It supersedes the others that are undelivered, and an older
// entry is never sent after a newer. Different keys have no order.
//
// A time that lies ahead of the clock proves nothing. A later submission beats
// it, and the entry that had it is left with no time.
//
// # Doubt
//
// An attempt whose outcome is unknown may still land, and overwrite a newer
// entry on the server. So if another entry wins its key, that one is sent once
// more when [DoubtPeriod] has passed. It shows as delivered meanwhile.
//
// # Senders
//
// A flush takes the queue's lease, so two senders never work at once. The lease
// is a lock that the operating system frees when its holder dies, so a crashed
// sender's entries are at once free for the next, whatever the clock does.
//
// # Versions
//
// A payload type may implement [Versioned] and [Migrator]. An entry stored by
// an earlier version is then upgraded when it is loaded, and written back once.
// An entry of a later version is left alone, and holds up only its own key.
package outbox
