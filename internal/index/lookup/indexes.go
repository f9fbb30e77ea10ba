package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Options are the settings of one attempt at a statement.
type Options struct {
	NoIndex bool
	// Explaining makes lookups find out why an index is not used.
	Explaining bool
	// Last makes the attempt scan, where it would otherwise fail so as to be repeated with a newer index.
	Last bool
	// CountsRows leaves no file uncounted.
	CountsRows bool
	Warn       func(message string)
}

// Indexes are the indexes and declarations as one attempt at a statement sees them. The registry is read
// when it is first needed, and only then. Indexes are for one goroutine at a time.
type Indexes struct {
	ctx     context.Context
	env     *Env
	options Options

	registry *hindex.Registry
	catalog  *declared.Catalog
	placed   map[placement]*keys.Placed
	// byFolder has the registry's entries by the paths of their tables.
	byFolder map[string][]*hindex.Entry
	// moved has, by a table's path, the indexes that were made when its folder lay elsewhere.
	moved   map[string][]*hindex.Entry
	hasLeft sync.Map // func() bool by *hindex.Entry
	// refs has what a catalog's server has said of a schema, or of all.
	refs map[catalog.Place]listedRefs
}

// NewIndexes returns the indexes for one attempt. Their work is counted in the stats.Counters of ctx.
func NewIndexes(ctx context.Context, env *Env, options Options) *Indexes {
	return &Indexes{ctx: ctx, env: env, options: options}
}

func (x *Indexes) warnf(format string, args ...any) { x.options.Warn(fmt.Sprintf(format, args...)) }

// Declared returns the default catalog with the declared tables. Those stay the same throughout the attempt.
func (x *Indexes) Declared() *declared.Catalog {
	x.readRegistry()
	return x.catalog
}

// Catalog returns the catalog that a place is in.
func (x *Indexes) Catalog(place catalog.Place) (catalog.Resolver, error) {
	if place.CatalogName() == catalog.DefaultName {
		return x.Declared(), nil
	}
	return x.env.Catalogs.Named(place.CatalogName())
}

// Registered returns the tables that are declared or have an index.
func (x *Indexes) Registered() (tables []table.Ref) {
	tables = x.Declared().Readable()
	for _, entry := range x.registry.Entries {
		tables = append(tables, x.env.TableOf(entry.Definition))
	}
	return tables
}

// IndexedFolders returns the tables that have an index, and are in no catalog's server and no declaration.
// The error is about those that only a catalog knows, which is not at hand.
func (x *Indexes) IndexedFolders() (tables []table.Ref, failure error) {
	x.readRegistry()
	for _, entry := range x.registry.Entries {
		ref, err := x.TableOf(entry)
		if err == nil && ref.Registered == nil && ref.Declared == nil {
			tables = append(tables, ref)
		} else if !errors.Is(err, fault.ErrNotFound) {
			failure = cmp.Or(failure, err)
		}
	}
	return tables, failure
}

// Spanning returns the indexes of a table whose kind spans columns.
func (x *Indexes) Spanning(ref table.Ref) []*hindex.Entry {
	return slices.DeleteFunc(x.entriesOn(&table.Table{Ref: ref}), func(entry *hindex.Entry) bool { return !index.KindOf(&entry.Definition).SpansColumns() })
}

func (x *Indexes) hasOtherColumns(entry *hindex.Entry, t *table.Table) bool {
	// An update goes by the catalog's table, however the index was made.
	if t.Registered != nil || strings.EqualFold(entry.Table, t.Name) {
		return false
	}
	return t.Declared != nil || entry.NeedsCatalog || x.Declared().AsIndexed(x.env.TableOf(entry.Definition)).Declared != nil
}

// readRegistry reads it once. It only warns of trouble, since a query of a table that is not declared needs no index.
func (x *Indexes) readRegistry() {
	if x.registry != nil {
		return
	}
	x.takeRegistry(x.env.Indexes.Registry(x.ctx))
}

// standIn returns the last registry, if the current one is yet to be read and that is a request. Otherwise it is nil.
func (x *Indexes) standIn() *hindex.Registry {
	last := x.env.Indexes.LastRegistry()
	if x.registry != nil || last == nil || last.Damage != nil || !storage.TraitsOf(x.env.IndexDir).HighLatency {
		return nil
	}
	return last
}

// LastDeclared is Declared as an earlier statement saw it, or nil if that would save no request.
// Whoever goes by it must repeat the attempt if Declared turns out to differ, so the last attempt has none.
func (x *Indexes) LastDeclared() *declared.Catalog {
	last := x.standIn()
	if last == nil || x.options.Last {
		return nil
	}
	return x.env.CatalogUnder(last.Declarations())
}

// WhileReadingRegistry calls use, which may need the registry. Where that is a request, use goes by the last one meanwhile,
// and is called again if it has changed.
func (x *Indexes) WhileReadingRegistry(use func()) {
	last := x.standIn()
	if last == nil {
		use()
		return
	}
	x.takeRegistry(last, nil)
	var current *hindex.Registry
	var failure error
	err := work.Each(x.ctx, 2, 2, func(task int) error {
		if task == 0 {
			use()
		} else {
			current, failure = x.env.Indexes.Registry(x.ctx)
		}
		return nil
	})
	if err != nil || failure != nil || current != last && (current.Exists() || last.Exists()) {
		x.moved = nil
		x.takeRegistry(current, cmp.Or(failure, err))
		use()
	}
}

func (x *Indexes) takeRegistry(registry *hindex.Registry, err error) {
	x.byFolder = nil
	if err != nil {
		x.registry, x.catalog = new(hindex.Registry), x.catalogDespite(err)
		return
	}
	if registry.Damage != nil {
		x.warnf("the list of indexes is damaged, which UPDATE INDEXES mends: %v", registry.Damage)
	}
	x.registry, x.catalog = registry, x.env.CatalogUnder(registry.Declarations())
}

// catalogDespite keeps a folder from standing in for a declared table while the registry cannot be read.
func (x *Indexes) catalogDespite(failure error) *declared.Catalog {
	unread, err := x.env.Indexes.UnreadDeclarations(x.ctx)
	names := x.env.CatalogUnder(unread)
	if err != nil {
		names.Unknowable = fmt.Errorf("the index folder cannot be read, so it is not known which tables CREATE TABLE has declared; "+
			"name another with --index-dir, or give the table's 'path': %w", err)
	}
	if x.ctx.Err() == nil {
		x.warnf("indexes are not used, and the table is scanned: %v", failure)
	}
	return names
}

// skipUnreadable deals with an index that could not be read. It returns an error only if the statement should not go on.
func (x *Indexes) skipUnreadable(entry *hindex.Entry, failure error) error {
	if err := x.ctx.Err(); err != nil {
		return err
	}
	if x.env.IsReplaced(x.ctx, entry) {
		if x.options.Last {
			return nil
		}
		return fault.New(fault.ErrChanged, "the index %s was replaced while it was being read", entry.Name)
	}
	advice := ""
	if hindex.IsDamage(failure) {
		advice = "; it is damaged, which UPDATE INDEX " + index.QuoteName(entry.Name) + " mends"
	}
	x.warnf("the index %s is not used, and the table is scanned%s: %v", entry.Name, advice, failure)
	return nil
}
