package engine

import (
	"strings"
	"testing"
)

func TestAcidDeletesFindTheirRows(t *testing.T) {
	const (
		delta     = "delta_0000001_0000001_0000/"
		deletes   = "delete_delta_0000003_0000003_0000/"
		compacted = "delete_delta_0000002_0000003_v0000009/"
	)
	// Only the bucket tells the rows 1 and 3 apart, or 2 and 4.
	bucket0 := inserts(1, 1, 2)
	bucket1 := eventFile(true, acidEvent{write: 1, bucket: 1, id: 3}, acidEvent{write: 1, bucket: 1, number: 1, id: 4})
	delete2 := acidEvent{operation: acidDelete, write: 1, number: 1}
	delete3 := acidEvent{operation: acidDelete, write: 1, bucket: 1}
	delete4 := acidEvent{operation: acidDelete, write: 1, bucket: 1, number: 1}
	for name, c := range map[string]struct {
		files map[string][]byte
		want  string
	}{
		"Trino's deletes of two buckets": {map[string][]byte{
			delta + "bucket_00000": bucket0, delta + "bucket_00001": bucket1, deletes + "bucket_00000": eventFile(true, delete3, delete2),
		}, "1 4"},
		"Trino's deletes after a compaction": {map[string][]byte{
			delta + "bucket_00000": bucket0, delta + "bucket_00001": bucket1,
			compacted + "bucket_00000": eventFile(true, delete3), compacted + "bucket_00001": eventFile(true, delete4),
		}, "1 2"},
		"attempts that differ": {map[string][]byte{
			delta + "bucket_00000_1": bucket0, delta + "bucket_00001": bucket1,
			deletes + "bucket_00000_0": eventFile(true, delete2), deletes + "bucket_00001_2": eventFile(true, delete3),
		}, "1 4"},
		"rows of Hive 2": {map[string][]byte{
			"base_0000001/bucket_00001": hive2File(acidEvent{write: 1, bucket: 1, id: 3}, acidEvent{write: 1, bucket: 1, number: 1, id: 4}),
			deletes + "bucket_00001":    hive2File(delete3),
		}, "4"},
		"Trino's CREATE TABLE AS": {map[string][]byte{
			"000000_1234567890123456789012345678901234567890": idFile(1, 2), "000000_98765432109876543210987654321098765432": idFile(3, 4),
			deletes + "bucket_00000": deletesOf(0, 2),
		}, "1 2 4"},
		"a number past Hive's buckets": {map[string][]byte{
			"000000_0": idFile(1), "008192_0": idFile(2), deletes + "bucket_00000": deletesOf(0, 0),
		}, "2"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, Config{TrustFolders: true})
			l.writeBelow("t", c.files)
			l.want("SELECT id FROM t ORDER BY id", strings.Fields(c.want)...)
		})
	}
}

func TestAcidDeletesOfOtherBucketsAreNotLoaded(t *testing.T) {
	l := newLake(t, Config{TrustFolders: true})
	l.write("t/delta_0000001_0000001_0000/bucket_00001", eventFile(true, acidEvent{write: 1, bucket: 1, id: 7}))
	// Either would fail the query: the first if its stripe were read, the second if it were opened.
	l.write("t/"+thirdDeletes, inserts(1, 1))
	l.write("t/delete_delta_0000004_0000004_0000/bucket_00000", []byte("of another bucket"))
	l.write("t/delete_delta_0000004_0000004_0000/bucket_00001", eventFile(true, acidEvent{operation: acidDelete, write: 1, bucket: 1, number: 1}))
	l.want("SELECT id FROM t", "7")
}
