package iceberg

// cached returns what a reader keeps under a key, or else what load makes. That says how large it is,
// or 0 if it must not be kept. Statements share the value, so it is never changed.
func cached[T any](r *reader, key any, load func() (T, int, error)) (T, error) {
	kept, found := r.cache.Get(key)
	if found {
		return kept.(T), nil
	}
	value, bytes, err := load()
	if err == nil && bytes > 0 {
		r.cache.Put(key, value, bytes)
	}
	return value, err
}
