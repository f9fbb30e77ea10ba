package lookup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// Follow ties the columns in an index's key to their fields, in a table whose columns have IDs, and gives them the
// names that these have now. If one has been dropped, it fails with fault.ErrNotFound, even though another may have the name.
func Follow(d hindex.Definition, t *table.Table) (hindex.Definition, error) {
	ids := t.Snapshot.FieldIDs()
	if ids == nil {
		return d, nil
	}
	syntax, err := keys.Syntax(&d)
	if err != nil {
		return d, err
	}
	columns := columnsIn(syntax)
	fields := make([]string, len(columns))
	copy(fields, strings.Split(d.Field, ","))
	followed := d
	// From the end, so that the places of the earlier ones hold.
	for i, column := range slices.Backward(columns) {
		path, isOurs := ids.FieldPath(fields[i])
		switch {
		case !isOurs:
			fields[i] = ids.FieldKey(column.Texts())
		case path == nil:
			return d, fault.New(fault.ErrNotFound, "the column %q that the index was made for has been dropped from %s", column, t.Name)
		case !slices.EqualFunc(path, column.Texts(), strings.EqualFold):
			rename(&followed, column, path, i == 0)
		}
	}
	followed.Field = strings.Join(fields, ",")
	return followed, nil
}

// columnsIn returns the columns that a key names, in the order of its text.
func columnsIn(key *parse.Expr) (columns []parse.Path) {
	key.Walk(func(e *parse.Expr) {
		if e.Kind == parse.Column {
			columns = append(columns, e.Path)
		}
	})
	slices.SortFunc(columns, func(a, b parse.Path) int { return cmp.Compare(a.Span().Start, b.Span().Start) })
	return columns
}

func rename(d *hindex.Definition, column parse.Path, path []string, isFirst bool) {
	if isFirst {
		d.Column = path
	}
	if d.Expression != "" {
		span := column.Span()
		d.Expression = d.Expression[:span.Start] + parse.QuotePath(path) + d.Expression[span.End:]
	}
}
