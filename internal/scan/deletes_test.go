package scan_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/table"
)

// deletedIDs names rows by their first column, and checks that against their position.
type deletedIDs struct {
	file  *table.File
	first int64
	ids   []int64
	calls *int
}

func (d deletedIDs) Among(_ context.Context, rows table.StripeRows) (deleted []int64, err error) {
	*d.calls++
	stored, err := rows.Read(d.file.Schema.Root.Children[0])
	for i, id := range stored.Ints {
		row := rows.From + int64(i)
		if id != d.first+rows.Before+row {
			return nil, errors.New("a row is not where it is said to be")
		}
		if slices.Contains(d.ids, id) {
			deleted = append(deleted, row)
		}
	}
	return deleted, err
}

// without deletes ids from the first two of threeFiles.
func (q *query) without(calls *int, ids ...int64) *query {
	q.node.Table.Kind, q.node.Table.State = "Iceberg", "snapshot 7"
	for i, file := range q.node.Table.Files[:2] {
		file.Deletes = deletedIDs{file, int64(8 * i), ids, calls}
	}
	return q
}

func TestDeletedRowsDoNotComeBack(t *testing.T) {
	f := threeFiles(t)
	f.index("id")
	calls := 0
	gone := []int64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 15}
	all := f.selecting("id").without(&calls, gone...).prepare(0)
	f.wantRows(all, strings.Fields("10 13 14 16 17 18 19 20 21 22 23")...)

	first := f.selecting("id").without(&calls, gone...).prepare(0)
	first.KeepFirst(2)
	f.wantRows(first, strings.Fields("10 13 14 16 17 18 19")...)

	noColumns := f.selecting().without(&calls, gone...).prepare()
	if _, known := noColumns.CountRows(); known || !noColumns.ReadsStripes() {
		t.Error("the footers were trusted for the count")
	}
	f.wantRows(noColumns, make([]string, 11)...)
	if err := noColumns.RefuseDeletes("SHOW SPLITS"); !errors.Is(err, fault.ErrUnsupported) {
		t.Errorf("got %v", err)
	}

	calls = 0
	f.wantRows(f.selecting("id").without(&calls, gone...).whereIDIs(12).prepare(0))
	f.wantRows(f.selecting("id").without(&calls, gone...).whereIDIs(13).prepare(0), "13")
	if calls != 2 {
		t.Errorf("two lookups read the deletes of %d row groups", calls)
	}
}

func TestADeletedRowCannotFailTheFilter(t *testing.T) {
	f := threeFiles(t)
	q := f.selecting("id").without(new(int), 0)
	quotient := expr.Known("/", constant(bigint, 2), q.column(0))
	f.wantRows(q.where(expr.Known("=", quotient, constant(bigint, 1))).prepare(0), "2")
}
