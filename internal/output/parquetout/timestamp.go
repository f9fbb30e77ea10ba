package parquetout

import (
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// chooseUnit picks nanoseconds if the sample needs and fits them. No unit holds every timestamp:
// 64 bits of nanoseconds end in 1677 and 2262, and 9999-12-31 is a common value.
func (l *leaf) chooseUnit(sample []*vector.Vector) parquet.TimeUnit {
	needed, possible := false, true
	for _, v := range sample {
		for row, t := range v.Wides[:v.Len] {
			if !v.IsNull(row) {
				needed = needed || t.InUTC().Lo%1000 != 0
				possible = possible && fits(t, 1e9)
			}
		}
	}
	if needed && possible {
		l.convert = l.nanoseconds
		return parquet.Nanosecond
	}
	l.convert = l.microseconds
	return parquet.Microsecond
}

// fits reports whether 64 bits hold t in a unit of which a second has perSecond.
func fits(t types.Int128, perSecond int64) bool {
	limit := math.MaxInt64 / perSecond
	return t.Hi >= -limit && t.Hi < limit
}

const castsOfTimestamp = "write CAST(… AS varchar) to keep every digit, or date_trunc('millisecond', …) to drop the finest"

func (l *leaf) nanoseconds(v *vector.Vector, row int) parquet.Value {
	t := v.Wides[row].InUTC()
	if !fits(t, 1e9) {
		l.refuse(fmt.Sprintf("began with nanoseconds, in which Parquet cannot hold %s; %s", types.AppendTimestamp(nil, t), castsOfTimestamp))
	}
	return parquet.Int64Value(t.Hi*1e9 + int64(t.Lo))
}

func (l *leaf) microseconds(v *vector.Vector, row int) parquet.Value {
	t := v.Wides[row].InUTC()
	switch {
	case !fits(t, 1e6):
		l.refuse(fmt.Sprintf("has %s, which Parquet cannot hold; write CAST(… AS varchar) to keep it", types.AppendTimestamp(nil, t)))
	case t.Lo%1000 != 0:
		l.refuse(fmt.Sprintf("is written in microseconds, which would cut %s; %s", types.AppendTimestamp(nil, t), castsOfTimestamp))
	}
	return parquet.Int64Value(t.Hi*1e6 + int64(t.Lo/1000))
}
