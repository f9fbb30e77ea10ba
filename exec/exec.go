// Package exec runs statements: it holds sessions, turns plans into operators, and answers SHOW and EXPLAIN.
//
// It is a part of the engine's implementation. Programs should use package engine.
package exec

import (
	"context"
	"io"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/index/build"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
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

// Settings are what USE and SET SESSION change.
type Settings struct {
	Schema       string
	NoIndex      bool
	TrustFolders bool
}

// Session holds settings from one statement to the next. It is safe for concurrent use.
type Session struct {
	mutex            sync.Mutex
	initial, current Settings
}

// NewSession returns a session with the given settings.
func NewSession(settings Settings) *Session { return &Session{initial: settings, current: settings} }

// Settings returns the current settings.
func (s *Session) Settings() Settings {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.current
}

func (s *Session) change(edit func(*Settings)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	edit(&s.current)
}

// Attempt is one try at a statement. A try that fails with fault.ErrChanged before it has given a row can be repeated.
type Attempt struct {
	Session *Session
	Warn    func(message string)
	// Budget is that within which the statement was parsed, or nil. The plan is counted in it too.
	Budget *memory.Budget
	// Last makes the statement scan, where it would otherwise ask to be repeated with a newer index.
	Last bool
	// Columns is called once, before the first batch, if the statement has a result.
	Columns func([]types.Field)
	// Rows is given each batch that has any rows. The batch is valid until it returns.
	Rows func(*vector.Batch) error
}

// execution is the state of one attempt.
type execution struct {
	*Engine
	Attempt
	*scan.Provider
	ctx      context.Context
	settings Settings
	account  *memory.Account

	lists         []*openList
	prerequisites []ranFirst
	// supplied holds the memory of their rows.
	supplied     *memory.Reservation
	suppliedSize int
}

// Execute runs a statement to its end. Its work is counted in the stats.Counters of ctx.
func (e *Engine) Execute(ctx context.Context, statement parse.Statement, attempt Attempt) (err error) {
	defer fault.Recover(&err)
	settings := attempt.Session.Settings()
	r := &execution{Engine: e, Attempt: attempt, ctx: ctx, settings: settings}
	if r.Budget == nil {
		r.Budget = e.NewBudget()
	}
	defer r.Budget.ReturnTo(r.Budget.Used())
	r.account = r.Budget.Account()
	deletes := r.account.Reserve("the list of deleted rows")
	defer deletes.Release()
	explain, isExplain := statement.(*parse.Explain)
	r.Provider = scan.NewProvider(ctx, e.lake, scan.Options{
		Schema:       r.settings.Schema,
		NoIndex:      r.settings.NoIndex,
		TrustFolders: r.settings.TrustFolders,
		Explaining:   isExplain && !explain.JSON,
		Last:         attempt.Last,
		Warn:         attempt.Warn,
		Deletes:      deletes,
	})
	r.supplied = r.account.Reserve("the result of a subquery")
	defer r.supplied.Release()
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.locateCell(r.dispatchUnderHeaders(statement))
}

func (r *execution) dispatch(statement parse.Statement) error {
	switch s := statement.(type) {
	case *parse.Select:
		return r.query(s)
	case *parse.Explain:
		return r.explain(s)
	case *parse.ShowSplits:
		return r.showSplits(s)
	case *parse.Show:
		return r.show(s)
	case *parse.Find:
		return r.find(s)
	case *parse.Use:
		return r.use(s)
	case *parse.SetSession:
		return r.setSession(s)
	case *parse.CreateTable:
		return r.createTable(s)
	case *parse.DropTable:
		return r.dropTable(s)
	default:
		return r.indexStatement(s)
	}
}

func (r *execution) indexStatement(statement parse.Statement) error {
	result, err := r.indexer().Execute(statement)
	if result == nil {
		return err
	}
	rows := newSheet(result.Columns...)
	for _, row := range result.Rows {
		rows.add(row...)
	}
	if sendErr := r.send(rows); sendErr != nil {
		return sendErr
	}
	return err
}

func (r *execution) indexer() *build.Indexer {
	return build.New(r.ctx, r.lake, r.Provider, r.options.Progress)
}
