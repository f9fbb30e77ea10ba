package repl

import (
	"context"
	"database/sql"
	"time"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/data/columnar"
	"github.com/minisql/minisql/internal/data/types"
)

// lookupTimeout bounds the wait for names, during which the terminal takes no keys.
const lookupTimeout = 2 * time.Second

// lookUp returns the names that read finds in a statement's result. A half-typed table is no reason to show an error.
func lookUp(ctx context.Context, db *engine.DB, statement string, read func(*engine.Rows) []string) []string {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	rows, err := db.Query(ctx, statement)
	if err != nil {
		return nil
	}
	defer func() { _ = rows.Close() }()
	return read(rows)
}

func firstColumn(rows *engine.Rows) (names []string) {
	var cells []any
	for range rows.ColumnTypes() {
		cells = append(cells, new(sql.RawBytes))
	}
	for rows.Next() && rows.Scan(cells...) == nil {
		names = append(names, string(*cells[0].(*sql.RawBytes)))
	}
	return names
}

// fieldNames needs the type itself, since the names in its text have no quotes.
func fieldNames(rows *engine.Rows) []string {
	t := columnar.Of(rows).Fields()[0].Type
	if t.Kind != types.Struct {
		return nil
	}
	return types.Names(t.Fields)
}
