package engine

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minisql/minisql/exec"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage"
)

// Rows is the result of a statement, read as in database/sql. It is for one goroutine at a time.
type Rows struct {
	statement string
	columns   []types.Field
	account   *memory.Account
	counters  atomic.Pointer[stats.Counters]
	started   time.Time
	warnings  warnings

	// The statement runs in a goroutine, which lends a batch and then waits until it is given back.
	ctx      context.Context
	cancel   context.CancelFunc
	batches  chan int // the rows of each batch; closed when the statement has ended
	giveBack chan struct{}
	outcome  error // set before batches is closed

	// lent is the batch that Scan reads. The statement's goroutine changes it only under lending.
	lent    *vector.Batch
	lending sync.Mutex

	rows    int // in the current batch
	row     int // in that batch; -1 before the first call of Next
	count   int64
	ended   bool
	elapsed time.Duration
	err     error
	texts   []byte // what sql.RawBytes point into
}

// ColumnType describes a column of a result.
type ColumnType struct {
	Name string
	// Type is the whole SQL type, such as decimal(12,2), and Kind is its name alone, such as decimal.
	Type, Kind string
	// Precision and Scale are those of a decimal.
	Precision, Scale int
	// Length is that of a char or varchar, or 0 if it has no bound.
	Length int
}

func newRows(statement string) *Rows {
	return &Rows{statement: statement, started: time.Now(), batches: make(chan int), giveBack: make(chan struct{}, 1), row: -1}
}

// start runs the statement up to its first batch, so that most errors come from Query itself.
func (r *Rows) start(ctx context.Context, db *DB, statement parse.Statement, budget *memory.Budget) error {
	r.ctx, r.cancel = context.WithCancel(ctx)
	r.account = budget.Account()
	go func() {
		defer close(r.batches)
		defer budget.ReturnTo(0)
		// The scheduler favours a goroutine that another has just woken, so a busy caller's statements would pass those that wait.
		runtime.Gosched()
		work.GrowStack()
		r.outcome = r.execute(db, statement, budget)
	}()
	r.advance()
	return r.err
}

// attempts is how often a statement starts afresh when a file changes under it before it has given a row.
const attempts = 4

func (r *Rows) execute(db *DB, statement parse.Statement, budget *memory.Budget) (err error) {
	gaveRows := false
	attempt := exec.Attempt{
		Session: db.session,
		Budget:  budget,
		Columns: func(columns []types.Field) { r.columns = columns },
		Warn: func(message string) {
			if r.warnings.add(message) {
				db.shared.warn(message)
			}
		},
		Rows: func(b *vector.Batch) error {
			gaveRows = true
			return r.lend(b)
		},
	}
	for try := 1; ; try++ {
		counters := new(stats.Counters)
		if earlier := r.counters.Swap(counters); earlier != nil {
			counters.Requests.Store(earlier.Requests.Load())
			counters.CatalogCalls.Store(earlier.CatalogCalls.Load())
		}
		attempt.Last = try == attempts
		ctx, unpin := storage.WithPins(stats.With(r.ctx, counters), try > 1)
		err = db.shared.engine.Execute(ctx, statement, attempt)
		unpin()
		if gaveRows || attempt.Last || !errors.Is(err, ErrChanged) {
			return err
		}
	}
}

// lend waits until the caller has read a batch. A cancelled statement does not wait, since the caller
// may never come back. It leaves a copy behind, so that the current row can still be scanned.
func (r *Rows) lend(b *vector.Batch) error {
	r.setLent(b)
	select {
	case r.batches <- b.Len:
	case <-r.ctx.Done():
		r.setLent(nil)
		return r.ctx.Err()
	}
	select {
	case <-r.giveBack:
		r.setLent(nil)
	case <-r.ctx.Done():
		r.setLent(b.Clone())
	}
	return r.ctx.Err()
}

func (r *Rows) setLent(b *vector.Batch) {
	r.lending.Lock()
	defer r.lending.Unlock()
	r.lent = b
}

// advance moves to the next batch, and reports whether there is one.
func (r *Rows) advance() bool {
	if r.ended {
		return false
	}
	if r.rows > 0 {
		r.giveBack <- struct{}{}
	}
	r.rows, r.row = <-r.batches, -1
	if r.rows > 0 {
		return true
	}
	r.setLent(nil)
	r.ended, r.elapsed, r.err = true, time.Since(r.started), fault.Locate(r.outcome, r.statement)
	if r.err != nil && r.ctx.Err() != nil {
		r.err = r.ctx.Err()
	}
	r.cancel()
	return false
}

// Next moves to the next row, and reports whether there is one. After false, see Err.
func (r *Rows) Next() bool {
	if r.ended {
		return false
	}
	if (r.row+1 == r.rows || r.ctx.Err() != nil) && !r.advance() {
		return false
	}
	r.row++
	r.count++
	return true
}

// Err returns the error that ended the rows early, if one did.
func (r *Rows) Err() error { return r.err }

// Close stops the statement and waits for its workers. It may be called more than once.
func (r *Rows) Close() error {
	if !r.ended {
		r.cancel()
		for r.advance() {
			continue
		}
		r.err = nil
	}
	return nil
}

// Columns returns the names of the columns. A statement without a result has none.
// The error is always nil; it is there to match database/sql.
func (r *Rows) Columns() ([]string, error) { return types.Names(r.columns), nil }

// ColumnTypes returns the names and types of the columns.
func (r *Rows) ColumnTypes() []ColumnType {
	columns := make([]ColumnType, len(r.columns))
	for i, column := range r.columns {
		t := column.Type
		columns[i] = ColumnType{column.Name, t.String(), t.Kind.String(), t.Precision, t.Scale, t.Length}
	}
	return columns
}

// Stats returns the work done so far. It is final once Next has returned false or Close has been called.
func (r *Rows) Stats() Stats {
	s := r.counters.Load().Snapshot()
	s.Rows, s.Elapsed = r.count, r.elapsed
	if !r.ended {
		s.Elapsed = time.Since(r.started)
	}
	return s
}
