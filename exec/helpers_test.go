package exec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/stats"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/table/tabletest"
)

// fixture is an engine with one session. Its warehouse has shop.orders, whose ids 1 to 6 lie two to a day.
type fixture struct {
	*tabletest.Disk
	engine  *Engine
	session *Session
}

func newFixture(t *testing.T, options Options) *fixture {
	d := tabletest.NewDisk(t)
	for day := int64(1); day <= 3; day++ {
		d.Write(fmt.Sprintf("lake/shop.db/orders/day=%d/data", day), tabletest.DataFile(2*day-1, 2*day))
	}
	options.Store, options.Warehouse, options.IndexDir = local.Store{}, d.Path("lake"), d.Path("indexes")
	options.Threads, options.Progress = 2, func(string, int64, int64) {}
	engine, err := New(options)
	d.Must(err)
	f := &fixture{Disk: d, engine: engine, session: NewSession(Settings{})}
	t.Cleanup(f.engine.Close)
	return f
}

// outcome is all that an attempt has given. A row has its values between bars.
type outcome struct {
	columns, rows, warnings []string
	stats.Stats
}

func (f *fixture) try(statement string) (o outcome, err error) {
	f.Helper()
	syntax, err := parse.Parse(statement, nil)
	f.Must(err)
	counters := new(stats.Counters)
	err = f.engine.Execute(stats.With(f.Context(), counters), syntax, Attempt{
		Session: f.session,
		Warn:    func(message string) { o.warnings = append(o.warnings, message) },
		Columns: func(columns []types.Field) { o.columns = append(o.columns, types.Names(columns)...) },
		Rows: func(b *vector.Batch) error {
			for row := range b.Len {
				var values []string
				for _, column := range b.Columns {
					values = append(values, string(column.AppendText(nil, row)))
				}
				o.rows = append(o.rows, strings.Join(values, "|"))
			}
			return nil
		},
	})
	o.Stats = counters.Snapshot()
	return o, err
}

func (f *fixture) run(statement string) outcome {
	f.Helper()
	o, err := f.try(statement)
	if err != nil {
		f.Fatalf("%s: %v", statement, err)
	}
	return o
}

func (f *fixture) want(statement string, rows ...string) outcome {
	f.Helper()
	o := f.run(statement)
	if !slices.Equal(o.rows, rows) {
		f.Errorf("%s\n got %q\nwant %q", statement, o.rows, rows)
	}
	return o
}

func (f *fixture) wantError(statement string, kind error, words string) outcome {
	f.Helper()
	o, err := f.try(statement)
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		f.Errorf("%s\n got %v\nwant %v with %q", statement, err, kind, words)
	}
	return o
}
