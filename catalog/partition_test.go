package catalog

import (
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
)

func TestPartitionValuesAreUnescapedOnce(t *testing.T) {
	for text, want := range map[string]string{"a%2F": "a/", "%3Ab": ":b", "%252F": "%2F", "a+b": "a+b", "100%": "100%", "%4": "%4", "%zz": "%zz"} {
		if got := unescape(text); got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}

func TestKeyIsANumberOnlyIfThatKeepsItsText(t *testing.T) {
	for values, want := range map[string]types.Kind{
		"1 -2 30": types.BigInt, "1 " + nullPartition: types.BigInt, "2024-02-29": types.Date,
		"1 01": types.Varchar, "+1": types.Varchar, "-0": types.Varchar, "2023-02-29": types.Varchar,
	} {
		var keys keySet
		for value := range strings.FieldsSeq(values) {
			keys.add("k=" + value)
		}
		if got := keys.keys[0].Type; got.Kind != want {
			t.Errorf("a key with %s has the type %s", values, got)
		}
	}
}

func TestKeyThatChangesItsTypeBelowAPrunedLevel(t *testing.T) {
	d := newDisk(t, "t/k=10/a", "t/k=9/b", "t/sub/k=x/c")
	// As a number, 9 is below 10. As text it is above.
	aboveTen := func(keys []types.Field, partitions []*Partition, _ bool) (keep []bool, _ error) {
		for _, p := range partitions {
			isText := keys[0].Type.Kind == types.Varchar
			keep = append(keep, isText && p.Values[0].Text > "10")
		}
		return keep, nil
	}
	table, err := New(d, d.root, 1).FindPath(t.Context(), d.path("t"), aboveTen)
	d.must(err)
	if len(table.Files) != 2 || table.Files[0].Path != "k=9/b" {
		t.Errorf("the partitions are %v", table.Partitions)
	}
}

func TestKeptTableServesOnlyItsVersionOfTheIndex(t *testing.T) {
	d := newDisk(t, "t/a")
	d.rest()
	c := New(d, d.root, 1)
	list := func(version int) *Table {
		record := &Record{Index: "i", Version: version, Listing: func(string) (storage.Listing, bool) { return storage.Listing{}, false }}
		table, err := c.FindPath(WithRecords(t.Context(), func(string) *Record { return record }), d.path("t"), nil)
		d.must(err)
		return table
	}
	c.Keep(list(1))
	if !list(1).IsKept() || list(2).IsKept() {
		t.Errorf("kept for its own version: %v, and for another: %v", list(1).IsKept(), list(2).IsKept())
	}
}
