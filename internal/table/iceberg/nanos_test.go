package iceberg

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

func TestIdentityPartitionsOfNanosecondsAndOfFormerDates(t *testing.T) {
	const nanos, exact = 1_510_871_468_000_001_001, "2017-11-16 22:31:08.000001001"
	for _, test := range []struct {
		avroType string
		value    any
		want     string
	}{
		{`"long"`, nanos, exact},
		{`{"type": "long", "logicalType": "timestamp-nanos"}`, nanos, exact},
		{`"int"`, 1, "1970-01-02 00:00:00"},
		{`{"type": "int", "logicalType": "date"}`, 1, "1970-01-02 00:00:00"},
	} {
		m := newMadeTable(t, "/t")
		m.setColumns(column(1, "id", "long"), column(2, "p", "timestamp_ns"))
		m.partitionSchema = fmt.Sprintf(`{"type": "record", "name": "r102", "fields": [{"name": "p", "type": %s}]}`, test.avroType)
		m.commit(with(m.ids("a", 1), "partition", object{"p": test.value}))
		m.want("p", test.want)
	}
}

func TestTheBucketOfNanosecondsIsThatOfTheirMicrosecond(t *testing.T) {
	const hash, count = -1207196810, 1000 // from the specification
	of := primitiveType("timestamp_ns")
	for number, want := range map[int64]bool{(hash & 0x7fffffff) % count: true, 0: false} {
		b := bucket{of: of, number: number, count: count, countsNanos: true}
		if b.MayHold(of, types.Value{Wide: types.Time(1_510_871_468, 1001)}) != want {
			t.Errorf("bucket %d: want %t", number, want)
		}
	}
}
