package archive

import (
	"context"
	"sync"
	"time"

	"github.com/miniwatch/miniwatch/internal/base/sqlite"
	"github.com/miniwatch/miniwatch/scraper"
)

const (
	// cacheLifetime is how long another process's write can go unnoticed.
	cacheLifetime = 10 * time.Millisecond
	maxCacheBytes = 8 << 20
)

// cache spares a busy server a query for each puzzle that it hands over. It
// holds the answers of one revision of the archive, and keeps checking that the
// archive is still at that revision.
type cache struct {
	mu       sync.Mutex
	revision int64
	checked  time.Time
	answers  map[cacheKey]answer[storedPuzzle]
	bytes    int
}

type cacheKey struct {
	ref scraper.Ref
	// second is set for the newest mini, which also depends on the time.
	second int64
}

// cached returns the answer for ref from the cache, or else from find. It keeps
// only one that no download could improve.
func (a *Archive) cached(
	ctx context.Context, ref scraper.Ref, find func() (answer[storedPuzzle], error),
) (answer[storedPuzzle], error) {
	key := cacheKey{ref: ref}
	if ref.ID == "" && ref.Date.IsZero() {
		key.second = a.now().Unix()
	}
	found, revision, err := a.cache.get(key, func() (int64, error) { return query(ctx, a, readRevision) })
	if err != nil || found.value.exists() {
		return found, err
	}
	found, err = find()
	if err == nil && found.value.isExact() && !found.freshness.Stale {
		a.cache.put(key, revision, found)
	}
	return found, err
}

func readRevision(c *sqlite.Conn) (revision int64, err error) {
	err = c.Row("SELECT number FROM revision").Scan(&revision)
	return revision, err
}

// get returns the zero answer if it has none, and the revision to give to put.
func (c *cache) get(key cacheKey, latest func() (int64, error)) (answer[storedPuzzle], int64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if now.Sub(c.checked) >= cacheLifetime {
		revision, err := latest()
		if err != nil {
			return answer[storedPuzzle]{}, 0, err
		}
		if revision != c.revision {
			c.empty()
		}
		c.revision = revision
		c.checked = now
	}
	return c.answers[key], c.revision, nil
}

// put ignores an answer that may have been read before the latest write.
func (c *cache) put(key cacheKey, revision int64, found answer[storedPuzzle]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if revision != c.revision {
		return
	}
	if c.answers == nil || c.bytes > maxCacheBytes {
		c.empty()
	}
	c.answers[key] = found
	c.bytes += len(found.value.doc) + len(key.ref.URL)
}

func (c *cache) empty() {
	c.answers = map[cacheKey]answer[storedPuzzle]{}
	c.bytes = 0
}

// expire makes the next get check the revision.
func (c *cache) expire() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.checked = time.Time{}
}
