package build

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// planBuild plans CREATE INDEX or UPDATE INDEX. It returns nil if there is nothing to do.
func (x *Indexer) planBuild(statement parse.Statement, registry *hindex.Registry) (*build, error) {
	switch s := statement.(type) {
	case *parse.CreateIndex:
		return x.planCreate(s, registry)
	default:
		return x.planUpdate(s.(*parse.UpdateIndex), registry)
	}
}

// buildTarget is what a build indexes.
type buildTarget struct {
	partitions table.Filter
	key        *parse.Expr
	// mayBeAbsent allows that the files which had the column are all gone, for now.
	mayBeAbsent bool
	// whyDropped is set if the table has dropped the column for good.
	whyDropped string
}

func (x *Indexer) planUpdate(s *parse.UpdateIndex, registry *hindex.Registry) (*build, error) {
	entry, err := existing(registry, s.IndexName)
	if entry == nil {
		return nil, err
	}
	b, target, err := x.listAgain(entry, x.storedBookmark(entry))
	if err != nil {
		return nil, err
	}
	if target.whyDropped != "" {
		x.provider.Warnf("%s; DROP INDEX %s removes the index", target.whyDropped, index.QuoteName(entry.Name))
		return nil, nil
	}
	if deferred := b.table.Deferred; deferred != nil {
		isDone, err := b.findAppended(registry, entry, target)
		if isDone || err != nil {
			return b, fault.Unplaced(err)
		}
		b.table, err = deferred.List()
		if err != nil {
			return nil, err
		}
	}
	if len(b.table.Files) == 0 {
		x.provider.Warnf("%s has no data files for the index %s, which is now empty", entry.Table, entry.Name)
	}
	return b, fault.Unplaced(b.findPending(registry, entry, target))
}

// listAgain returns a build, without a writer yet, of an index that exists. bookmark is for table.Options.
func (x *Indexer) listAgain(entry *hindex.Entry, bookmark func(string) string) (_ *build, target buildTarget, err error) {
	definition := entry.Definition
	target = buildTarget{partitions: lookup.ScopeFilter(definition.Scope, nil), mayBeAbsent: true}
	t, err := x.listIndexed(entry, table.Options{Filter: target.partitions, Bookmark: bookmark})
	if err != nil {
		return nil, target, err
	}
	x.followTable(&definition, t)
	definition, err = lookup.Follow(definition, t)
	if err != nil {
		target.whyDropped = err.Error()
	}
	target.key, err = keys.Syntax(&definition)
	if err != nil {
		return nil, target, fault.Unplaced(err)
	}
	return &build{Indexer: x, definition: definition, table: t}, target, nil
}

func (x *Indexer) planCreate(s *parse.CreateIndex, registry *hindex.Registry) (*build, error) {
	if isOfLaterRelease(registry, s.Name.Text) {
		return nil, fault.At(s.Name.Span, fault.ErrExists, "the index %q already exists, and needs a later release of minisql", s.Name.Text)
	}
	entry := registry.Find(s.Name.Text)
	definition, err := definitionAfter(s, entry)
	if err != nil {
		return nil, err
	}
	target := buildTarget{partitions: lookup.ScopeFilter(definition.Scope, s.Where), key: s.Key.Expr}
	t, err := x.provider.List(&s.Table, table.Options{Filter: target.partitions, KeepListings: definition.TrustsFolders})
	if err != nil {
		return nil, err
	}
	if t.Glob != nil {
		return nil, fault.At(s.Table.Span, fault.ErrUnsupported, "a glob cannot be indexed; name the folder '%s', whose indexes serve the glob too", t.Path)
	}
	problem := x.whyNotExtend(s, entry, definition, t)
	if problem != "" && s.IfNotExists {
		return nil, nil
	}
	if problem != "" {
		return nil, fault.At(s.Name.Span, fault.ErrExists, "the index %q already exists%s", s.Name.Text, problem)
	}
	if err := x.CheckApart(t.Path); err != nil {
		return nil, fault.Place(err, s.Table.Span)
	}
	definition, err = lookup.Follow(definition, t)
	if err != nil {
		return nil, err
	}
	if entry == nil {
		definition.Location = x.lake.LocationOf(t)
	}
	x.followTable(&definition, t)
	b := &build{Indexer: x, definition: definition, table: t}
	if err := b.findPending(registry, entry, target); err != nil {
		return nil, err
	}
	if s.Where != nil && len(b.table.Partitions) == 0 {
		x.provider.Warnf("no partition of %s matches the WHERE yet; UPDATE INDEX %s will index those that come", t.Name, index.QuoteName(s.Name.Text))
	}
	return b, nil
}

// definitionAfter applies a CREATE INDEX to the index of that name, which may be nil.
func definitionAfter(s *parse.CreateIndex, entry *hindex.Entry) (hindex.Definition, error) {
	kind, err := kindOf(s)
	if err != nil {
		return hindex.Definition{}, err
	}
	definition := newDefinition(s, kind)
	if entry != nil && hasSameKey(&entry.Definition, &definition) {
		definition = entry.Definition
	}
	for _, property := range s.Properties {
		if err := index.SetProperty(&definition, property.Key.Text, property.Value.Text); err != nil {
			return definition, fault.Place(err, property.Key.Span)
		}
	}
	definition.Scope = withRule(definition.Scope, false, s.Where)
	return definition, nil
}

// kindOf returns the kind that a CREATE INDEX names.
func kindOf(s *parse.CreateIndex) (index.Kind, error) {
	kind, err := index.Named(s.Kind.Text)
	if err != nil {
		return nil, fault.Place(err, s.Kind.Span)
	}
	return kind, keys.CheckForm(kind, s.Key.Expr)
}

func newDefinition(s *parse.CreateIndex, kind index.Kind) hindex.Definition {
	definition := hindex.Definition{Name: s.Name.Text, Kind: kind}
	s.Key.Expr.Walk(func(e *parse.Expr) {
		if e.Kind == parse.Column && definition.Column == nil {
			definition.Column = e.Path.Texts()
		}
	})
	if s.Key.Expr.Kind != parse.Column {
		definition.Expression = s.Key.Text
	}
	if definition.Expression == hindex.AllColumns {
		definition.Column = []string{hindex.AllColumns}
	}
	return definition
}

// hasSameKey allows for other spaces, and another letter case outside quotes.
func hasSameKey(a, b *hindex.Definition) bool {
	isSame := func(x, y parse.Token) bool { return x.Text == y.Text || x.IsName && strings.EqualFold(x.Text, y.Text) }
	return a.Kind.Name() == b.Kind.Name() && slices.EqualFunc(a.Column, b.Column, strings.EqualFold) &&
		slices.EqualFunc(parse.Tokens(a.Expression), parse.Tokens(b.Expression), isSame)
}

// whyNotExtend says why a second CREATE does not add partitions to an index, if there is one, or returns "".
func (x *Indexer) whyNotExtend(s *parse.CreateIndex, entry *hindex.Entry, wanted hindex.Definition, t *table.Table) string {
	switch {
	case entry == nil:
		return ""
	case !x.provider.IsOn(entry, t.Ref) || !hasSameKey(&entry.Definition, &wanted):
		return " on " + entry.Table + " (" + entry.Key() + "), of the type " + entry.Kind.Name()
	case index.ListProperties(&wanted) != index.ListProperties(&entry.Definition):
		return " with other properties: " + index.ListProperties(&entry.Definition)
	case s.Where == nil && !lookup.IsWholeTable(entry.Scope):
		return ""
	}
	covered, err := t.Pruned(lookup.ScopeFilter(entry.Scope, nil))
	if err != nil || len(covered.Partitions) < len(t.Partitions) {
		return ""
	}
	return " for these partitions; UPDATE INDEX adds new and changed files"
}

// findPending begins a generation. It keeps the filters that are still right, and lists the files that need new ones.
func (b *build) findPending(registry *hindex.Registry, base *hindex.Entry, target buildTarget) (err error) {
	b.writer, err = b.beginSound(registry, base, b.definition)
	if err != nil {
		return err
	}
	b.writer.RecordFolders(b.table.Listings)
	return b.compare(target, b.writer.Stored(), b.keep)
}

// compare gives the records that are still right to keep, and makes the other files pending.
func (b *build) compare(target buildTarget, known []*hindex.File, keep func(*hindex.File, *table.File)) error {
	if err := b.describeFiles(b.table, known); err != nil {
		return err
	}
	if b.definition.TrustsFolders && b.table.TextFormat() != nil {
		return fault.New(fault.ErrUnsupported, "freshness = 'folders' is not for text files, since it would miss the lines that are added to one")
	}
	if err := b.bindKey(target, known); err != nil {
		return err
	}
	inputsIn := b.inputsOfKey()
	lookup.EachWithRecords(b.table, known, func(i int, records []*hindex.File) {
		f := b.table.Files[i]
		if b.table.RepeatsFile(i) {
			return
		}
		inputs := inputsIn(f)
		at := slices.IndexFunc(records, func(record *hindex.File) bool {
			return lookup.IsCurrent(&b.definition, record, f) && inputs.Made(record)
		})
		if at >= 0 {
			keep(records[at], f)
		} else {
			b.pending = append(b.pending, pendingFile{f, inputs})
		}
	})
	return nil
}

func (b *build) inputsOfKey() func(*table.File) keys.Inputs {
	if b.key == nil {
		return func(*table.File) keys.Inputs { return keys.Inputs{} }
	}
	return lookup.InputsOf(b.key, b.schema)
}

func (b *build) describeFiles(t *table.Table, known []*hindex.File) error {
	b.lake.TakeLayouts(t, &b.definition, known)
	return b.lake.Tables.Describe(b.ctx, t)
}

// bindKey binds the key as a query would. That may take a new listing, which then becomes the build's table.
func (b *build) bindKey(target buildTarget, known []*hindex.File) error {
	unpruned := func(t *table.Table) (*table.Table, error) {
		all, err := b.lake.Tables.Unpruned(b.ctx, t)
		if err != nil {
			return nil, err
		}
		return all, b.describeFiles(all, known)
	}
	t, schema, err := plan.ResolveKey(target.key, b.table, target.partitions, unpruned)
	if err != nil {
		return err
	}
	b.table, b.schema = t, schema
	b.key, err = keys.Bind(&b.definition, target.key, t, schema)
	if err == nil && b.definition.Expression != hindex.AllColumns {
		err = scan.RefuseUnreadable(t, schema, b.key.Inputs)
	}
	if target.mayBeAbsent && errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}
