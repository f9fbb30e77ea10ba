package memory

import "sync"

// Cache keeps values across statements, up to a number of bytes. It is safe for concurrent use.
type Cache[K comparable, V any] struct {
	mutex        sync.RWMutex
	items        map[K]cacheItem[V]
	bytes, limit int
}

type cacheItem[V any] struct {
	value V
	bytes int
}

// NewCache returns an empty cache that holds at most limit bytes.
func NewCache[K comparable, V any](limit int) *Cache[K, V] {
	return &Cache[K, V]{items: map[K]cacheItem[V]{}, limit: limit}
}

// Get returns what is kept under a key.
func (c *Cache[K, V]) Get(key K) (_ V, found bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	item, found := c.items[key]
	return item.value, found
}

// Put offers a value of the given size, in place of the key's last one.
func (c *Cache[K, V]) Put(key K, value V, bytes int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.drop(key)
	if bytes > c.limit {
		return
	}
	c.items[key] = cacheItem[V]{value, bytes}
	c.bytes += bytes
	// A map's order is random, which suits repeated scans better than dropping the oldest.
	for victim := range c.items {
		if c.bytes <= c.limit {
			break
		}
		c.drop(victim)
	}
}

// Remove forgets what is kept under a key.
func (c *Cache[K, V]) Remove(key K) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.drop(key)
}

func (c *Cache[K, V]) drop(key K) {
	c.bytes -= c.items[key].bytes
	delete(c.items, key)
}
