package service

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// fetchTimeout bounds a request for a secret or a token.
	fetchTimeout = 10 * time.Second
	// maxCached bounds the memory that users' tokens take.
	maxCached = 1000
)

// A cache keeps secrets and tokens until they expire. The zero value is empty.
type cache struct {
	fetches singleflight.Group

	mu      sync.Mutex
	entries map[string]cacheEntry
}

type cacheEntry struct {
	value   string
	expires time.Time
}

// get returns the key's value. If there is none, all who want it wait for one call of fetch.
func (c *cache) get(ctx context.Context, key string, fetch func(context.Context) (string, time.Time, error)) (string, error) {
	if value, ok := c.lookup(key); ok {
		return value, nil
	}
	done := c.fetches.DoChan(key, func() (any, error) {
		if value, ok := c.lookup(key); ok {
			return value, nil // another fetch has ended since we looked
		}
		// The others must not fail because the caller who came first has left.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()
		value, expires, err := fetch(ctx)
		if err == nil {
			c.store(key, cacheEntry{value, expires})
		}
		return value, err
	})
	select {
	case result := <-done:
		return result.Val.(string), result.Err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *cache) lookup(key string) (value string, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.entries[key]
	return entry.value, time.Now().Before(entry.expires)
}

func (c *cache) store(key string, entry cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A full cache is emptied. That costs each active user one more fetch, too little to be worth an LRU list.
	if c.entries == nil || len(c.entries) >= maxCached {
		c.entries = map[string]cacheEntry{}
	}
	c.entries[key] = entry
}

// forget drops a value that has turned out to be bad, unless a newer one has replaced it.
func (c *cache) forget(key, value string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[key].value == value {
		delete(c.entries, key)
	}
}
