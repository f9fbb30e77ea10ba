package lookup

import (
	"testing"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/table"
)

func TestAnIndexFindsItsTableAgainWhateverItsKey(t *testing.T) {
	env := &Env{Warehouse: "s3://b/w"}
	for _, path := range []string{"s3://b/w/t", "s3://b/w//t", "s3://b/w/s3://c/t", "s3://c/t", "/t"} {
		location := env.LocationOf(&table.Table{Ref: table.Ref{Path: path}})
		if got := env.TableOf(hindex.Definition{Location: location}).Path; got != path {
			t.Errorf("%s became %s", path, got)
		}
	}
}
