package storage

import (
	"context"
	"sync/atomic"
	"testing"
)

func TestReplacedObjectMayHaveLostRows(t *testing.T) {
	listing := func(etag string) []Entry {
		return []Entry{{Name: "k=1", Dir: true, Children: []Entry{{Name: "a", Identity: Identity{Size: 1, ETag: etag}}}}}
	}
	if found := compareListings(listing("old"), listing("new")); !found.lost {
		t.Errorf("a new version is %+v", found)
	}
	if found := compareListings(listing("old"), listing("old")); found.moved {
		t.Errorf("the same version is %+v", found)
	}
}

func init() {
	Register(Driver{Schemes: []string{"atomic"}, New: func(Settings) Store { return new(emptyFolders) }})
	Register(Driver{Schemes: []string{"paged"}, Traits: Traits{PagedListings: true}, New: func(Settings) Store { return new(emptyFolders) }})
}

// emptyFolders counts its listings, and leaves Paging blank.
type emptyFolders struct {
	Store
	listings atomic.Int64
}

func (s *emptyFolders) List(context.Context, string, ListOptions) ([]Entry, error) {
	s.listings.Add(1)
	return nil, nil
}

func TestOnlyOneAtomicListingNeedsNoSecond(t *testing.T) {
	for _, c := range []struct {
		folders  []string
		listings int64
	}{
		{[]string{"atomic://b/t"}, 1},
		{[]string{"atomic://b/t", "atomic://b/t/k=1"}, 4},
		{[]string{"paged://b/t"}, 2},
	} {
		store := new(emptyFolders)
		v := NewView(t.Context(), store, c.folders[0], nil, 1)
		for _, dir := range c.folders {
			_, err := v.List(t.Context(), dir, Entry{}, ListOptions{})
			must(t, err)
		}
		_, err := v.Settle(t.Context())
		must(t, err)
		if got := store.listings.Load(); got != c.listings {
			t.Errorf("%q took %d listings, want %d", c.folders, got, c.listings)
		}
	}
}
