package objects

import (
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/storage"
)

func TestRequestsForRanges(t *testing.T) {
	var held extents
	held.add([]extent{{offset: 100, data: make([]byte, 100)}})
	for _, c := range []struct{ ranges, want []storage.Range }{
		{[]storage.Range{part(0, 300)}, []storage.Range{part(0, 100), part(200, 100)}},
		{[]storage.Range{part(0, 10), part(90, 10), part(210, 10)}, []storage.Range{part(0, 100), part(210, 10)}},
		{[]storage.Range{part(99*mib, 9*mib)}, []storage.Range{part(99*mib, mib)}},
		{[]storage.Range{part(mib, maxRequest+1)}, []storage.Range{part(mib, maxRequest), part(mib+maxRequest, 1)}},
		{[]storage.Range{part(mib, 1), part(2*mib, 1), part(3*mib, 1), part(4*mib, 1), part(5*mib, 1), part(6*mib, 1)}, []storage.Range{part(mib, 4*mib+1), part(6*mib, 1)}},
	} {
		if got := held.requestsFor(c.ranges, 100*mib); !slices.Equal(got, c.want) {
			t.Errorf("for %v: got %v, want %v", c.ranges, got, c.want)
		}
	}
}

func TestHeldMemoryIsBounded(t *testing.T) {
	var held extents
	var fetched []extent
	block := make([]byte, maxRequest)
	for _, r := range held.requestsFor([]storage.Range{part(0, 10*maxHeld)}, 10*maxHeld) {
		fetched = append(fetched, extent{offset: r.Offset, data: block[:r.Length]})
	}
	if len(fetched) != maxHeld/maxRequest {
		t.Fatalf("%d requests", len(fetched))
	}
	held.add(fetched)
	held.from(0)
	held.add([]extent{{offset: maxHeld, data: block}})
	if held.size != maxHeld || held.from(0) == nil || held.from(maxHeld) == nil {
		t.Errorf("holds %d bytes, or has dropped what is in use", held.size)
	}
}
