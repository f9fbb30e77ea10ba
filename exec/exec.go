// Package exec runs statements: it holds sessions, turns plans into operators, and answers SHOW and EXPLAIN.
//
// It is a part of the engine's implementation. Programs should use package engine.
package exec

import (
	"io"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/storage"
)

// Options configure an Engine. Its paths are resolved and its callbacks are set.
type Options struct {
	Store               storage.Store
	Warehouse, IndexDir string
	Threads             int
	MemoryLimit         int64 // 0 is half of the memory available
	Progress            func(index string, done, total int64)
	WarehouseOnly       bool
	Stdin               io.Reader // may be nil
}

// Engine holds what statements share. It is safe for concurrent use.
type Engine struct {
	options Options
	lake    *scan.Lake
	memory  *memory.Pool
	stdin   format.Content
}

// New returns an engine. It touches no file.
func New(options Options) *Engine {
	tables := options.Store
	if options.WarehouseOnly {
		tables = storage.Confine(tables, options.Warehouse)
	}
	e := &Engine{
		options: options,
		lake:    scan.NewLake(tables, options.Warehouse, options.Store, options.IndexDir, options.Threads),
		memory:  memory.NewPool(options.MemoryLimit),
	}
	if options.Stdin != nil {
		e.stdin = format.StreamContent(options.Stdin, e.memory.NewAccount().Reserve("the list"))
	}
	return e
}

// NewBudget returns the share of the memory limit for a new statement. The caller gives it back.
func (e *Engine) NewBudget() *memory.Budget { return e.memory.NewBudget() }

// Close releases the open indexes.
func (e *Engine) Close() { e.lake.Indexes.Close() }
