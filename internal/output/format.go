// Package output writes what the command line and the REPL show: rows in each format on standard
// output, and errors, notes, progress and counters on standard error.
package output

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
)

// Format is a way to write rows.
type Format string

// The formats.
const (
	Auto     Format = "auto" // a table or the vertical form on a terminal, else TSV
	Table    Format = "table"
	Vertical Format = "vertical"
	TSV      Format = "tsv"
	CSV      Format = "csv"
	RawCSV   Format = "csv-raw"
	JSONL    Format = "jsonl"
	Parquet  Format = "parquet"
)

// ParseFormat returns the format that has the given name.
func ParseFormat(name string) (Format, error) {
	names := []string{string(Auto), string(Table), string(Vertical), string(TSV), string(CSV), string(RawCSV), string(JSONL), string(Parquet)}
	if lower := strings.ToLower(name); slices.Contains(names, lower) {
		return Format(lower), nil
	}
	return "", fmt.Errorf("the formats are %s%s", strings.Join(names, ", "), fault.Suggest(name, names))
}

// isLines reports whether each row is a line that does not depend on the others.
func (f Format) isLines() bool { return f == TSV || f == CSV || f == RawCSV || f == JSONL }

// class is what a format needs to know about a column's values.
type class uint8

const (
	plainClass   class = iota // dates and times: never in need of an escape
	bytesClass                // hex, which may be empty
	textClass                 // any bytes
	numberClass               // NaN and the infinities too
	booleanClass              // true or false
	nestedClass               // JSON
)

type column struct {
	name  string
	class class
}

func classify(types []engine.ColumnType) []column {
	columns := make([]column, len(types))
	for i, t := range types {
		columns[i].name = t.Name
		switch t.Kind {
		case "date", "timestamp":
			columns[i].class = plainClass
		case "varbinary":
			columns[i].class = bytesClass
		case "tinyint", "smallint", "integer", "bigint", "decimal", "real", "double":
			columns[i].class = numberClass
		case "boolean":
			columns[i].class = booleanClass
		case "row", "array", "map", "union":
			columns[i].class = nestedClass
		default:
			columns[i].class = textClass
		}
	}
	return columns
}

// isFree reports whether the values may hold any character.
func (c column) isFree() bool { return c.class == textClass || c.class == nestedClass }
