package storage

import "testing"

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
