// Package indextest has what the tests of indexes share: a lake to build them in, and the contract that each kind keeps.
// The test must import internal/builtin.
package indextest

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/index/build"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/table"
)

// Lake is a warehouse with one table, t, and what the last statement reported.
type Lake struct {
	*testing.T
	*scan.Lake
	Limits tuning.Thresholds

	Counters *stats.Counters
	Warnings []string
}

// NewLake returns a lake without files.
func NewLake(t *testing.T) *Lake {
	l := &Lake{T: t, Limits: tuning.Default()}
	l.open(t.TempDir(), t.TempDir())
	return l
}

// Reopen forgets all that is not stored.
func (l *Lake) Reopen() { l.open(l.Warehouse, l.IndexDir) }

func (l *Lake) open(warehouse, indexDir string) {
	lake, err := scan.NewLake(local.Store{}, warehouse, local.Store{}, indexDir, 1)
	l.Must(err)
	l.Lake = lake
	l.Cleanup(l.Indexes.Close)
}

// Must ends the test on an error.
func (l *Lake) Must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

// Write stores a file at a path within the table.
func (l *Lake) Write(path string, file orctest.File) {
	l.Helper()
	l.Must(local.Store{}.WriteFile(l.Context(), filepath.Join(l.Warehouse, "t", path), file.Bytes()))
}

// Begin starts a statement, with no work counted and no warnings.
func (l *Lake) Begin(options scan.Options) (context.Context, *scan.Provider) {
	l.Counters, l.Warnings = new(stats.Counters), nil
	ctx := tuning.With(stats.With(l.Context(), l.Counters), l.Limits)
	options.Warn = l.Warn
	return ctx, scan.NewProvider(ctx, l.Lake, options)
}

// Warn adds to Warnings.
func (l *Lake) Warn(message string) { l.Warnings = append(l.Warnings, message) }

// Try runs a statement about indexes.
func (l *Lake) Try(text string) (*build.Result, error) {
	l.Helper()
	statement, err := parse.Parse(text, nil)
	l.Must(err)
	ctx, provider := l.Begin(scan.Options{})
	return build.New(ctx, l.Lake, provider, func(string, int64, int64) {}).Execute(statement)
}

// Execute is Try for a statement that must not fail.
func (l *Lake) Execute(text string) *build.Result {
	l.Helper()
	result, err := l.Try(text)
	l.Must(err)
	return result
}

// Node returns a scan of the table with a filter, and with the columns that this names. Statistics play no part in it.
func (l *Lake) Node(provider *scan.Provider, filter string) *plan.Scan {
	l.Helper()
	syntax, err := parse.Expression(filter)
	l.Must(err)
	t, err := provider.Table(&parse.Table{Path: parse.Path{{Text: "t"}}}, table.Options{}, syntax)
	l.Must(err)
	node := &plan.Scan{Table: t, Schema: t.Schema()}
	node.Filter, node.Columns, err = plan.BindKey(syntax, t, node.Schema, false)
	l.Must(err)
	return node
}

// Count returns the number of rows that pass a filter.
func (l *Lake) Count(filter string, options scan.Options) int64 {
	l.Helper()
	ctx, provider := l.Begin(options)
	s, err := provider.Prepare(l.Node(provider, filter), nil, false)
	l.Must(err)
	for split := range s.Splits() {
		l.Must(s.Run(ctx, split, func(*vector.Batch) error { return nil }))
	}
	return s.Matches()
}
