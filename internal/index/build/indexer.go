// Package build runs the statements about indexes: CREATE, UPDATE, DROP, ALTER, SHOW and CHECK,
// and the two of a distributed build.
package build

import (
	"context"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// Indexer runs one attempt at a statement.
type Indexer struct {
	ctx      context.Context
	lake     *scan.Lake
	provider *scan.Provider
	progress func(index string, done, total int64)
	// named is the table whose indexes the statement is about, if it names one.
	named *table.Ref
	// earlier counts the tables of the indexes that the statement has already built.
	earlier struct{ files, stripes int64 }
}

// New returns an indexer that reads tables through provider, and tells progress how many rows of a build are done.
func New(ctx context.Context, lake *scan.Lake, provider *scan.Provider, progress func(index string, done, total int64)) *Indexer {
	return &Indexer{ctx: ctx, lake: lake, provider: provider, progress: progress}
}

// Result is the answer to a SHOW or a CHECK.
type Result struct {
	Columns []types.Field
	Rows    [][]types.Value
}

// Execute runs a statement about indexes. The result is nil if the statement has none. CHECK INDEXES has one beside its error.
func (x *Indexer) Execute(statement parse.Statement) (*Result, error) {
	switch s := statement.(type) {
	case *parse.ShowIndex:
		return x.showIndex(s)
	case *parse.CreateIndexes:
		return nil, x.createIndexes(s)
	case *parse.UpdateIndexes:
		return nil, x.updateIndexes(s)
	case *parse.CheckIndexes:
		return x.checkIndexes(s)
	case *parse.ShowShards:
		return x.showShards(s)
	case *parse.BuildShard:
		return nil, x.buildShard(s)
	default:
		return nil, x.changeIndex(s)
	}
}

func columnOf(name string, kind types.Kind) types.Field {
	return types.Field{Name: name, Type: types.Of(kind)}
}

var null = types.Value{Null: true}

func text(s string) types.Value { return types.Value{Text: s} }

func number[T int | int64](n T) types.Value { return types.Value{Int: int64(n)} }
