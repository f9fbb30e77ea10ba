package orc_test

import (
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/formattest"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestContract(t *testing.T) {
	formattest.Run(t, orc.Format{}, func(rows []formattest.Row) []byte {
		file := orctest.File{StripeRows: 16, GroupRows: 4, Statistics: true, Columns: []types.Field{
			{Name: "id", Type: types.Of(types.BigInt)}, {Name: "name", Type: types.Of(types.Varchar)},
		}}
		for _, row := range rows {
			file.Rows = append(file.Rows, []any{row.ID, row.Name})
		}
		return file.Bytes()
	})
}
