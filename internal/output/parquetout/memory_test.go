package parquetout

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/data/columnar"
)

func TestVeryWideOutputCountsTowardsTheMemoryLimit(t *testing.T) {
	db, err := engine.Open(engine.Config{Warehouse: t.TempDir(), MemoryLimit: 8 << 20})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for _, c := range []struct {
		columns int
		want    error
	}{{1000, engine.ErrLimit}, {450, nil}, {450, nil}} {
		rows, err := db.Query(t.Context(), "SELECT 1"+strings.Repeat(", 1", c.columns-1))
		if err != nil {
			t.Fatal(err)
		}
		if err := Write(io.Discard, columnar.Of(rows)); !errors.Is(err, c.want) {
			t.Errorf("%d columns: got %v, want %v", c.columns, err, c.want)
		}
		_ = rows.Close()
	}
}
