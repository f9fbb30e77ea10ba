package text_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/format/formattest"
	"github.com/minisql/minisql/internal/format/text"
)

func TestContract(t *testing.T) {
	for _, c := range []struct {
		format      *text.Format
		header, row string
	}{
		{text.JSON, "", "{\"id\":%d,\"name\":%q}\n"},
		{text.CSV, "id,name\n", "%d,%q\n"},
	} {
		write := func(rows []formattest.Row) []byte {
			file := []byte(c.header)
			for _, row := range rows {
				file = fmt.Appendf(file, c.row, row.ID, row.Name)
			}
			return file
		}
		t.Run(c.format.Name(), func(t *testing.T) { formattest.Run(t, c.format, write) })
		t.Run(c.format.Name()+" in gzip", func(t *testing.T) {
			formattest.Run(t, c.format, func(rows []formattest.Row) []byte {
				var packed bytes.Buffer
				w := gzip.NewWriter(&packed)
				_, _ = w.Write(write(rows))
				_ = w.Close()
				return packed.Bytes()
			})
		})
	}
}
