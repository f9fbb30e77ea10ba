// Package exec runs statements: it holds sessions, turns plans into operators, and answers SHOW and EXPLAIN.
//
// It is a part of the engine's implementation. Programs should use package engine.
package exec

import (
	"io"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/storage"
)

// Options configure an Engine. Its paths are resolved and its callbacks are set.
type Options struct {
	Store               storage.Store
	Warehouse, IndexDir string
	Catalogs            []catalog.Address
	Threads             int
	MemoryLimit         int64  // 0 is half of the memory available
	TempDir             string // empty for the system's
	// Progress is given no index for a FIND.
	Progress      func(index string, done, total int64)
	WarehouseOnly bool
	Stdin         io.Reader // may be nil
}

// Engine holds what statements share. It is safe for concurrent use.
type Engine struct {
	options Options
	lake    *scan.Lake
	memory  *memory.Pool
	stdin   format.Content
}

// New returns an engine. It touches no file and no server.
func New(options Options) (*Engine, error) {
	tables := options.Store
	if options.WarehouseOnly {
		tables = storage.Confine(tables, options.Warehouse)
	}
	lake, err := scan.NewLake(tables, options.Warehouse, options.Store, options.IndexDir, options.Threads, options.Catalogs...)
	if err != nil {
		return nil, err
	}
	e := &Engine{options: options, lake: lake, memory: memory.NewPool(options.MemoryLimit)}
	if options.Stdin != nil {
		e.stdin = format.StreamContent(options.Stdin, e.memory.NewAccount().Reserve("the list"))
	}
	return e, nil
}

// NewBudget returns the share of the memory limit for a new statement. The caller gives it back.
func (e *Engine) NewBudget() *memory.Budget { return e.memory.NewBudget() }

// Close releases the open indexes, and the connections to catalogs.
func (e *Engine) Close() {
	e.lake.Indexes.Close()
	e.lake.Catalogs.Close()
}

// PlaceNamed takes a setting that names a schema, which may begin with a catalog's name and a dot.
func (e *Engine) PlaceNamed(schema string) catalog.Place {
	first, rest, hasDot := strings.Cut(schema, ".")
	if hasDot && slices.Contains(e.lake.Catalogs.Names(), strings.ToLower(first)) {
		return catalog.Place{Catalog: first, Schema: rest}
	}
	return catalog.Place{Schema: schema}
}
