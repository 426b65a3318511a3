// Package backup reads and writes the backup file: JSON Lines of envelopes,
// the last of which holds the number and the digest of those before it.
package backup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

// SchemaVersion is the version of every envelope that this code writes, and
// the highest that it reads.
const SchemaVersion = 1

// maxLine bounds a line, in bytes.
const maxLine = 32 << 20

// The kinds of record.
const (
	KindListing = "listing"
	KindPuzzle  = "puzzle"
	KindEntry   = "outbox"
	KindRun     = "run"
	kindEnd     = "end"
)

// Store is a database that takes part in a backup. When the database itself
// fails, its methods return an error of the kind [miniwatch.Storage].
type Store interface {
	// Export calls emit with each record of one moment, as JSON.
	Export(ctx context.Context, emit func(kind string, record []byte) error) error
	// Check reports what is wrong with a record. It does not keep the record.
	Check(ctx context.Context, kind string, record []byte) error
	// Import merges records that passed Check, all or none, and returns how many changed something.
	Import(ctx context.Context, kind string, records [][]byte) (merged int, err error)
}

// SelfChecking is a [Store] whose Export emits only what its Check accepts,
// which spares [Write] from reading each record back.
type SelfChecking interface {
	ChecksItsExport()
}

// Part is one store's share of a backup. The parts fail apart.
type Part struct {
	Name  string
	Kinds []string
	// Store is nil if it could not be opened, and Err then says why.
	Store Store
	Err   error
}

// Fault is why a part was not written or merged whole.
type Fault struct {
	Part string
	Err  error
}

// end is the payload of the last line.
type end struct {
	Records *int `json:"records"`
	// SHA256 is absent from the backups of miniwatch 0.1.
	SHA256 *string `json:"sha256"`
	// Incomplete names the parts that could not be read whole.
	Incomplete []string `json:"incomplete,omitempty"`
}

// digest sums lines as if each ended in one line feed, so that it survives
// an editor's choice of line endings and encoding.
type digest struct{ hash hash.Hash }

func newDigest() digest { return digest{hash: sha256.New()} }

func (d digest) add(line []byte) {
	d.hash.Write(line)
	d.hash.Write([]byte{'\n'})
}

func (d digest) String() string { return hex.EncodeToString(d.hash.Sum(nil)) }
