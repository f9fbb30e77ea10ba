package exec

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestColumnsComeOnceAndOnlyWithAResult(t *testing.T) {
	f := newFixture(t, Options{})
	for statement, want := range map[string]string{
		"SELECT id, day FROM shop.orders WHERE id > 9":   "id day",
		"SHOW TABLES FROM shop LIKE 'none'":              "Table",
		"USE shop":                                       "",
		"CREATE INDEX i USING bloom ON shop.orders (id)": "",
	} {
		if o := f.want(statement); strings.Join(o.columns, " ") != want {
			t.Errorf("%s has the columns %q", statement, o.columns)
		}
	}
}

func TestAFailedStatementGivesNoResult(t *testing.T) {
	f := newFixture(t, Options{})
	for _, statement := range []string{"SELECT * FROM absent", "DESCRIBE absent", "EXPLAIN SELECT * FROM absent", "SHOW TABLES FROM absent", "FIND 1 IN absent"} {
		if o := f.wantError(statement, fault.ErrNotFound, "absent"); o.columns != nil {
			t.Errorf("%s has the columns %q", statement, o.columns)
		}
	}
}

func TestCheckGivesItsRowsBesideItsError(t *testing.T) {
	f := newFixture(t, Options{})
	f.run("CREATE INDEX by_id USING bloom ON shop.orders (id)")
	f.Write("lake/shop.db/orders/day=4/data", tabletest.DataFile(7))
	if o, err := f.try("CHECK INDEXES"); err == nil || len(o.rows) != 1 {
		t.Errorf("got %q and %v", o.rows, err)
	}
}

func TestACancelledStatementDoesNothing(t *testing.T) {
	f := newFixture(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	syntax, err := parse.Parse("SET SESSION trust_folders = true", nil)
	f.Must(err)
	if err := f.engine.Execute(ctx, syntax, Attempt{Session: f.session}); !errors.Is(err, context.Canceled) || f.session.Settings().TrustFolders {
		t.Errorf("got %v and %+v", err, f.session.Settings())
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	f := newFixture(t, Options{})
	syntax, err := parse.Parse("SELECT 1", nil)
	f.Must(err)
	err = f.engine.Execute(t.Context(), syntax, Attempt{Session: f.session, Columns: func([]types.Field) { panic("out of order") }})
	if err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("got %v", err)
	}
}
