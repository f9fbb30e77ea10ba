package driver

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"io"
	"math"
	"reflect"
	"strings"

	"github.com/minisql/minisql/engine"
)

type rows struct {
	source  *engine.Rows
	columns []engine.ColumnType
	targets []any
}

func (r *rows) Columns() []string {
	names, _ := r.source.Columns()
	return names
}

func (r *rows) Close() error { return r.source.Close() }

func (r *rows) Next(dest []driver.Value) error {
	if !r.source.Next() {
		return cmp.Or(r.source.Err(), io.EOF)
	}
	r.targets = r.targets[:0]
	for i := range dest {
		r.targets = append(r.targets, &dest[i])
	}
	return r.source.Scan(r.targets...)
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return strings.ToUpper(r.columns[i].Kind) }

func (r *rows) ColumnTypeNullable(int) (nullable, ok bool) { return true, true }

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, ok bool) {
	c := r.columns[i]
	return int64(c.Precision), int64(c.Scale), c.Kind == "decimal"
}

func (r *rows) ColumnTypeLength(i int) (length int64, ok bool) {
	c := r.columns[i]
	if c.Kind != "varchar" && c.Kind != "char" && c.Kind != "varbinary" {
		return 0, false
	}
	return cmp.Or(int64(c.Length), math.MaxInt64), true
}

// ColumnTypeScanType gives types that also take a NULL.
func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	switch r.columns[i].Kind {
	case "boolean":
		return reflect.TypeFor[sql.NullBool]()
	case "tinyint", "smallint", "integer", "bigint":
		return reflect.TypeFor[sql.NullInt64]()
	case "real", "double":
		return reflect.TypeFor[sql.NullFloat64]()
	case "date", "timestamp":
		return reflect.TypeFor[sql.NullTime]()
	case "varbinary":
		return reflect.TypeFor[[]byte]()
	default:
		return reflect.TypeFor[sql.NullString]()
	}
}
