package table_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestCachedTableServesOnlyItsVersionOfTheIndex(t *testing.T) {
	d := tabletest.NewDisk(t, "t/a")
	d.Rest()
	reader := d.Reader(1)
	list := func(version int) *table.Table {
		stored := &table.StoredListings{Index: "i", Version: version, Listing: func(string) (storage.Listing, bool) { return storage.Listing{}, false }}
		options := table.Options{StoredListings: func(string) *table.StoredListings { return stored }}
		listed, err := reader.Open(t.Context(), table.RefAt(d.Path("t")), options)
		d.Must(err)
		return listed
	}
	reader.Cache(list(1))
	if !list(1).IsCached() || list(2).IsCached() {
		t.Errorf("cached for its own version: %v, and for another: %v", list(1).IsCached(), list(2).IsCached())
	}
}

func TestALayoutCarriesOverToANewListingOnlyIfItsFileIsUnchanged(t *testing.T) {
	d := tabletest.NewDisk(t, "t/changed", "t/same")
	listed := d.WantFiles("t", "changed", "same")
	for _, f := range listed.Files {
		f.Stride = 7
	}
	d.Replace("t/changed", "other rows")
	all, err := d.Reader(1).Unpruned(d.Context(), listed)
	d.Must(err)
	var got []string
	for _, f := range all.Files {
		got = append(got, fmt.Sprint(f.Path, " ", f.Stride))
	}
	if want := []string{"changed 0", "same 7"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
