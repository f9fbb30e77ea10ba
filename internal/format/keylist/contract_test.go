package keylist_test

import (
	"fmt"
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/format/formattest"
	"github.com/minisql/minisql/internal/format/keylist"
)

func TestContract(t *testing.T) {
	formattest.Run(t, keylist.Format{}, func(rows []formattest.Row) []byte {
		file := []byte("id,name\n")
		for _, row := range rows {
			file = fmt.Appendf(file, "%d,%q\n", row.ID, row.Name)
		}
		return file
	})
}
