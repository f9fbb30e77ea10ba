package iceberg

import (
	"math"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

type oneColumn[T any] struct {
	Value *T `parquet:"c,id(3)"`
}

func tableOf[T any](t *testing.T, typeName string, values ...T) *madeTable {
	rows := []oneColumn[T]{{}}
	for _, value := range values {
		rows = append(rows, oneColumn[T]{&value})
	}
	m := newMadeTable(t, "/t")
	m.setColumns(column(2, "p", "int"), column(3, "c", typeName))
	m.commit(parquetEntry(m, "a", rows...))
	return m
}

func TestUnsignedIntegersAreReadWhereTheyFit(t *testing.T) {
	m := tableOf[uint32](t, "int", 1, math.MaxInt32)
	m.want("c", "NULL 1 2147483647")
	m.wantBounds("c", "1 to 2147483647")
	m = tableOf[uint64](t, "long", 1, math.MaxInt64)
	m.want("c", "NULL 1 9223372036854775807")
	m.wantBounds("c", "1 to 9223372036854775807")

	m = tableOf[uint32](t, "int", 1, math.MaxInt32+1)
	m.wantFailure("c", fault.ErrValue, "unsigned number 2147483648")
	m.wantBounds("c", "")
	m = tableOf[uint64](t, "long", 1, math.MaxUint64)
	m.wantFailure("c", fault.ErrValue, "unsigned number 18446744073709551615")
	m.wantBounds("c", "")
}

func TestAStringColumnMayHaveBecomeBinary(t *testing.T) {
	m := tableOf(t, "binary", "a", "é")
	m.want("c", "NULL 61 c3a9")
	m.wantBounds("c", "X'61' to X'c3a9'")
}

func TestOtherChangesOfTypeAreRefused(t *testing.T) {
	tableOf[int64](t, "int", 1).wantFailure("c", fault.ErrUnsupported, "as integer, but the file as bigint")
	tableOf[float64](t, "float", 1).wantFailure("c", fault.ErrUnsupported, "as real, but the file as double")
	tableOf(t, "fixed[1]", "a").wantFailure("c", fault.ErrUnsupported, "as varbinary, but the file as varchar")
}
