package hindex

import "slices"

// commonness estimates how many filters a stored key passes, by testing each new stripe for keys of earlier ones.
type commonness struct {
	samples        []Key
	tested, passed int
}

func (c *commonness) add(stripe Filters) {
	const mostSamples = 16
	if !stripe.hasSample {
		return
	}
	filter, ofPieces := stripe.stripe, stripe.byGroup != nil
	if ofPieces {
		filter = stripe.byGroup[0].stripe
	}
	for _, key := range c.samples {
		hashed := key.hashed(filter.hashes)
		if ofPieces {
			hashed = key.locatePiece(new([pieceHashes]uint64))
		}
		c.tested++
		if filter.has(hashed) {
			c.passed++
		}
	}
	if len(c.samples) < mostSamples {
		c.samples = append(c.samples, stripe.sample)
	}
}

// has tests a single filter in memory.
func (m bitmap) has(key hashedKey) bool {
	page := m.data[m.pageAt(key.page(m.pages)):]
	isClear := func(location uint64) bool { return loadBits(page, int(location%uint64(m.rows)), 1) == 0 }
	return !slices.ContainsFunc(key.locations[:m.hashes], isClear)
}

func (w *filterWriter) keysAreCommon() bool {
	const leastTested = 10
	return w.common.tested >= leastTested && 5*w.common.passed >= 4*w.common.tested
}
