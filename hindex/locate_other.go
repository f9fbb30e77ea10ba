//go:build !amd64 || purego

package hindex

func (c *keyChunk) locate(m *matrix, hash int) { c.locatePortable(m, hash) }

func setBits(data []byte, places []uint64) { setBitsPortable(data, places) }

func (c *keyChunk) hashValues(keys []Key) { c.hashValuesPortable(keys) }
