package exec

import (
	"cmp"
	"context"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/index/build"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/spill"
)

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

func (a *Attempt) send(s *sheet) error {
	a.Columns(s.columns)
	if s.batch.Len == 0 {
		return nil
	}
	return a.Rows(s.batch)
}

// statement is what the parts that run one attempt share.
type statement struct {
	ctx      context.Context
	lake     *scan.Lake
	provider *scan.Provider
	settings Settings
}

func (s *statement) warnOf(notes []string) {
	for _, note := range notes {
		s.provider.Warnf("%s", note)
	}
}

// dispatcher hands a statement to the part that runs it.
type dispatcher struct {
	*statement
	Attempt
	queries  *queryRunner
	names    *describer
	indexer  *build.Indexer
	progress func(index string, done, total int64)
}

// Execute runs a statement to its end. Its work is counted in the stats.Counters of ctx.
func (e *Engine) Execute(ctx context.Context, syntax parse.Statement, attempt Attempt) (err error) {
	defer fault.Recover(&err)
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = spill.In(ctx, spill.Folder{Path: e.options.TempDir})
	budget := attempt.Budget
	if budget == nil {
		budget = e.NewBudget()
	}
	defer budget.ReturnTo(budget.Used())
	deletes := budget.Account().Reserve("the list of deleted rows")
	defer deletes.Release()
	s := &statement{ctx: ctx, lake: e.lake, settings: attempt.Session.Settings()}
	explain, isExplain := syntax.(*parse.Explain)
	_, showsSplits := syntax.(*parse.ShowSplits)
	s.provider = scan.NewProvider(ctx, e.lake, scan.Options{
		Current:      s.settings.Current,
		NoIndex:      s.settings.NoIndex,
		TrustFolders: s.settings.TrustFolders,
		Explaining:   isExplain && !explain.JSON,
		CountsRows:   showsSplits,
		Last:         attempt.Last,
		Warn:         attempt.Warn,
		Deletes:      deletes,
	})
	lists := &keyLists{statement: s, stdin: e.stdin}
	d := dispatcher{statement: s, Attempt: attempt, names: &describer{statement: s, lists: lists}, progress: e.options.Progress}
	d.indexer = build.New(ctx, e.lake, s.provider, e.options.Progress)
	d.queries = newQueryRunner(s, d.names, budget)
	d.names.queries = d.queries
	defer d.queries.close()
	return d.queries.locateInViews(lists.locateCell(d.queries, d.run(syntax)))
}

func (d dispatcher) run(syntax parse.Statement) error {
	if query, isQuery := syntax.(*parse.Select); isQuery {
		return d.queries.stream(query, d.Columns, d.Rows)
	}
	result, err := d.resultOf(syntax)
	if result == nil {
		return err
	}
	return cmp.Or(d.send(result), err)
}

// resultOf runs any statement but a query. Its result is nil if it has none. CHECK INDEXES and FIND may have one beside an error.
func (d dispatcher) resultOf(syntax parse.Statement) (*sheet, error) {
	switch s := syntax.(type) {
	case *parse.Explain:
		return explain(d.queries, s)
	case *parse.ShowSplits:
		return showSplits(d.queries, s)
	case *parse.Show:
		return d.names.show(s)
	case *parse.Find:
		return d.find(s)
	case *parse.Use:
		return nil, d.use(s)
	case *parse.SetSession:
		return nil, d.Session.set(s)
	case *parse.CreateTable:
		return nil, declarer{d.statement, d.indexer}.createTable(s)
	case *parse.CreateView:
		return nil, declarer{d.statement, d.indexer}.createView(s, d.queries)
	case *parse.DropTable:
		return nil, declarer{d.statement, d.indexer}.dropTable(s)
	default:
		return sheetOf(d.indexer.Execute(s))
	}
}

func (d dispatcher) use(s *parse.Use) error {
	place, _, err := d.names.tablesOf(s.Schema)
	if err == nil {
		d.Session.change(func(settings *Settings) { settings.Current = place })
	}
	return err
}

func sheetOf(result *build.Result, err error) (*sheet, error) {
	if result == nil {
		return nil, err
	}
	rows := newSheet(result.Columns...)
	for _, row := range result.Rows {
		rows.add(row...)
	}
	return rows, err
}
