package exec

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// A view that a query names becomes one of that query's WITH queries. Planning knows nothing more of views.

const deepestView = 32

// viewExpander brings the views into one query.
type viewExpander struct {
	*queryRunner
	root *parse.Select
	read map[string]*parse.CommonTable
	// around has the full names of the views that are being defined or expanded.
	around []string
}

// declarableName returns a name of the default catalog. A bad one is reported when it is looked up as a table's.
func (s *statement) declarableName(written *parse.Table) (_ catalog.Name, isDeclarable bool) {
	if written.Path == nil || written.Common != nil {
		return catalog.Name{}, false
	}
	name, err := catalog.ParseName(written.Path.Texts(), s.settings.Current)
	return name, err == nil && name.CatalogName() == catalog.DefaultName
}

// viewNamed returns the declaration of a view, or nil if the name is of anything else.
func (s *statement) viewNamed(written *parse.Table) (*hindex.Declaration, error) {
	name, isDeclarable := s.declarableName(written)
	if !isDeclarable {
		return nil, nil
	}
	view, err := s.provider.Declared().View(s.ctx, name)
	return view, fault.Place(err, written.Span)
}

// presumedTables returns a query's names if none was a view's at the last statement. On a remote store, the tables
// can then be listed while the registry is read, and not after it.
func (s *statement) presumedTables(query *parse.Select) (names []catalog.Name) {
	last := s.provider.LastDeclared()
	if last == nil {
		return nil
	}
	for _, written := range query.Tables() {
		if name, isDeclarable := s.declarableName(written); isDeclarable {
			names = append(names, name)
		}
	}
	if slices.ContainsFunc(names, last.MayBeView) {
		return nil
	}
	return names
}

func (r *queryRunner) planWithViews(s *parse.Select, options plan.Options) (*plan.Query, error) {
	r.sources = append(r.sources, s.Source)
	presumed := r.presumedTables(s)
	if presumed == nil {
		if err := r.expandViews(s); err != nil {
			return nil, err
		}
		return plan.Plan(r.ctx, s, r, options)
	}
	q, err := plan.Plan(r.ctx, s, r, options)
	if slices.ContainsFunc(presumed, r.provider.Declared().MayBeView) {
		return nil, fault.New(fault.ErrChanged, "a view was made while the statement was being planned")
	}
	return q, err
}

func (r *queryRunner) expandViews(s *parse.Select, around ...string) error {
	return viewExpander{r, s, map[string]*parse.CommonTable{}, around}.expand(s)
}

func (x viewExpander) expand(query *parse.Select) error {
	for _, name := range query.Tables() {
		view, err := x.viewNamed(name)
		if err == nil && view != nil {
			err = x.replace(name, view)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x viewExpander) replace(name *parse.Table, view *hindex.Declaration) error {
	full := catalog.FullName(view.Schema, view.Name)
	switch {
	case name.AsOf != nil:
		return name.RefuseAsOf()
	case slices.Contains(x.around, full):
		return fault.At(name.Span, fault.ErrInvalid, "the view %s would read itself", full)
	case len(x.around) >= deepestView:
		return fault.At(name.Span, fault.ErrLimit, "views may be nested only %d deep", deepestView)
	}
	if x.read[full] == nil {
		common, err := x.root.Source.ReadView(x.budget, view.Statement, name)
		if err != nil {
			return fault.Place(err, name.Span)
		}
		x.around = append(slices.Clip(x.around), full)
		if err := x.expand(common.Query); err != nil {
			return err
		}
		x.read[full] = common
		x.root.With = append(x.root.With, common)
	}
	name.Path, name.Common = name.Path[len(name.Path)-1:], x.read[full]
	return nil
}

func (r *queryRunner) locateInViews(err error) error {
	for _, source := range r.sources {
		if err != nil && source != nil {
			err = source.Locate(err)
		}
	}
	return err
}

func (r *queryRunner) columnsOfView(name *parse.Table) ([]types.Field, error) {
	all, err := parse.Parse("TABLE "+parse.QuotePath(name.Path.Texts()), nil)
	if err != nil {
		return nil, err
	}
	defer r.budget.ReturnTo(r.budget.Used())
	q, err := r.plan(all.(*parse.Select), plan.Options{})
	if err != nil {
		return nil, fault.Place(fault.Unplaced(r.locateInViews(err)), name.Span)
	}
	return q.Columns, nil
}

func (d declarer) createView(s *parse.CreateView, queries *queryRunner) error {
	view, err := declared.NameFor(s.Name, d.settings.Current)
	if err != nil {
		return err
	}
	full := catalog.FullName(view.Schema, view.Name)
	replaces := func(all []hindex.Declaration) ([]hindex.Declaration, error) {
		old := declared.Named(all, view.Schema, view.Name)
		if old != nil && (!s.OrReplace || !declared.IsView(old[0])) {
			return nil, errDeclared(s.Name, old[0])
		}
		return old, nil
	}
	old, err := replaces(d.provider.Declared().Declarations)
	if err == nil && old == nil {
		err = d.checkNoTable(s.Name, view)
	}
	if err == nil {
		view.Statement, err = d.storedView(s, view)
	}
	if err == nil {
		err = checkView(queries, s, full)
	}
	if err == nil {
		err = d.indexer.WhileLocked(func() error { return d.lake.Indexes.Declare(d.ctx, view, replaces) })
	}
	if s.IfNotExists && errors.Is(err, fault.ErrExists) {
		return nil
	}
	return err
}

// checkNoTable keeps a view from hiding a folder or a catalog's table.
func (d declarer) checkNoTable(written parse.Path, view hindex.Declaration) error {
	name := &parse.Table{Path: declared.PathOf(view), Span: written.Span()}
	switch _, err := d.provider.List(name, namesOnly); {
	case err == nil:
		return fault.At(name.Span, fault.ErrExists, "there is already a table %s", name.Path)
	case errors.Is(err, fault.ErrNotFound):
		return nil
	default:
		return err
	}
}

var namesOnly = table.Options{Filter: table.NoPartitions, ColumnsOnly: true}

// storedView writes each table's name in full, so that USE and later tables do not change what the view means.
func (d declarer) storedView(s *parse.CreateView, view hindex.Declaration) (string, error) {
	stored := *s
	stored.Name = declared.PathOf(view)
	restated, err := parse.Parse(s.Text, nil)
	if err != nil {
		return "", fault.Unplaced(err)
	}
	names := restated.(*parse.Select).Tables()
	slices.SortFunc(names, func(a, b *parse.Table) int { return cmp.Compare(b.Span.Start, a.Span.Start) })
	for _, written := range slices.CompactFunc(names, func(a, b *parse.Table) bool { return a.Span == b.Span }) {
		if written.Path == nil || written.Common != nil {
			continue
		}
		name, err := catalog.ParseName(written.Path.Texts(), d.settings.Current)
		if err != nil {
			continue // checkView says where
		}
		at, full := written.Path.Span(), []string{name.CatalogName(), cmp.Or(name.Schema, d.schemaOf(written)), name.Table}
		stored.Text = stored.Text[:at.Start] + parse.QuotePath(full) + stored.Text[at.End:]
	}
	_, err = parse.Parse(stored.String(), nil)
	return stored.String(), fault.Unplaced(err)
}

// schemaOf finds the schema of a bare name. If there is no such table, checkView says so.
func (d declarer) schemaOf(written *parse.Table) string {
	if view, _ := d.viewNamed(written); view != nil {
		return view.Schema
	}
	withoutHistory, _, _ := strings.Cut(written.Path[0].Text, "$")
	for _, name := range [...]string{written.Path[0].Text, withoutHistory} {
		if t, err := d.provider.List(&parse.Table{Path: parse.Path{{Text: name}}}, namesOnly); err == nil {
			return t.SchemaName
		}
	}
	return catalog.DefaultSchema
}

func checkView(queries *queryRunner, s *parse.CreateView, full string) error {
	queries.sources = append(queries.sources, s.Query.Source)
	if err := queries.expandViews(s.Query, full); err != nil {
		return err
	}
	q, err := queries.plan(s.Query, plan.Options{})
	if err != nil {
		return err
	}
	names := types.Names(q.Columns)
	if s.Columns != nil {
		if len(s.Columns) != len(names) {
			return fault.At(s.Name.Span(), fault.ErrInvalid, "the view names %s, but its query has %d", fault.Counted(len(s.Columns), "column"), len(names))
		}
		names = parse.Path(s.Columns).Texts()
	}
	isTaken := map[string]bool{}
	for _, name := range names {
		if isTaken[strings.ToLower(name)] {
			return fault.At(s.Name.Span(), fault.ErrInvalid, "the view would have two columns %q; give one another name with AS", name)
		}
		isTaken[strings.ToLower(name)] = true
	}
	return nil
}
