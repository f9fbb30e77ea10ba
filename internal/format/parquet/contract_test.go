package parquet_test

import (
	"bytes"
	"testing"

	writer "github.com/parquet-go/parquet-go"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/format/formattest"
	"github.com/minisql/minisql/internal/format/parquet"
)

func TestContract(t *testing.T) {
	type namedRow struct {
		ID   int64  `parquet:"id"`
		Name string `parquet:"name"`
	}
	formattest.Run(t, parquet.Format{}, func(rows []formattest.Row) []byte {
		var named []namedRow
		for _, row := range rows {
			named = append(named, namedRow(row))
		}
		var file bytes.Buffer
		if err := writer.Write(&file, named, writer.MaxRowsPerRowGroup(16)); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	})
}
