package memory

import "testing"

func TestCacheKeepsWhatFits(t *testing.T) {
	c := NewCache[int, string](30)
	for key := range 10 {
		c.Put(key, "old", 10)
	}
	if len(c.items) != 3 || c.bytes != 30 {
		t.Fatalf("%d values take %d bytes", len(c.items), c.bytes)
	}
	c.Put(99, "too large", 31)
	for key := range 100 {
		_, found := c.Get(key)
		if found {
			c.Put(key, "new", 5)
		}
	}
	for key := range c.items {
		value, _ := c.Get(key)
		if value != "new" {
			t.Errorf("%d is %q", key, value)
		}
	}
	if len(c.items) != 3 || c.bytes != 15 {
		t.Errorf("after replacing, %d values take %d bytes", len(c.items), c.bytes)
	}
}
