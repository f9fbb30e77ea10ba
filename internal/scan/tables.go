package scan

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// List lists a table without opening its files. The session's settings are added to options.
func (p *Provider) List(name *parse.Table, options table.Options) (t *table.Table, err error) {
	options.TrustFolders = options.TrustFolders || p.options.TrustFolders
	open := func() { t, err = p.open(name, options) }
	if options.StoredListings != nil {
		p.indexes.WhileReadingRegistry(open)
	} else {
		open()
	}
	if errors.Is(err, table.ErrNoVersions) {
		return nil, name.RefuseAsOf()
	}
	if err != nil {
		return nil, fault.Place(err, name.Span)
	}
	if err := guard.NoteTable(p.ctx, t); err != nil {
		return nil, err
	}
	for _, note := range t.Notes {
		p.options.Warn(note)
	}
	return t, nil
}

func (p *Provider) open(name *parse.Table, options table.Options) (t *table.Table, err error) {
	if name.Path == nil {
		return p.lake.Paths().Open(p.ctx, name.Location, options)
	}
	err = p.resolve(name.Path, func(ref table.Ref) (err error) {
		t, err = p.lake.Tables.Open(p.ctx, ref, options)
		return err
	})
	return t, err
}

func (p *Provider) resolve(written parse.Path, open func(table.Ref) error) error {
	name, err := catalog.ParseName(written.Texts(), p.options.Current)
	if err != nil {
		return err
	}
	resolver, err := p.Catalog(name.Place)
	if err != nil {
		return err
	}
	key := [...]string{name.CatalogName(), name.Schema, name.Table}
	if ref, isKnown := p.registered[key]; isKnown {
		return open(ref)
	}
	err = resolver.Resolve(p.ctx, name, func(ref table.Ref) error {
		if ref.Registered != nil {
			p.registered[key] = ref
		}
		return open(ref)
	})
	if servers := p.lake.Catalogs.Servers(); errors.Is(err, fault.ErrNotFound) && name.Catalog == "" && len(servers) > 0 && !p.lake.Catalogs.HasServer(catalog.DefaultName) {
		return fault.New(fault.ErrNotFound, "%w (a table of the catalog %s is written %[2]s.SCHEMA.TABLE)", err, servers[0])
	}
	return err
}

// Table lists a table and describes its files. where is the filter that it will be read with, or nil.
func (p *Provider) Table(name *parse.Table, options table.Options, where *parse.Expr) (*table.Table, error) {
	named := map[string]bool{}
	where.Walk(func(e *parse.Expr) {
		for _, name := range e.Path {
			named[strings.ToLower(name.Text)] = true
		}
	})
	return p.described(name, options, named)
}

// Describe returns as much of a table as its schema needs.
func (p *Provider) Describe(name *parse.Table) (*table.Table, error) {
	return p.described(name, table.Options{ColumnsOnly: true}, nil)
}

func (p *Provider) described(name *parse.Table, options table.Options, named map[string]bool) (*table.Table, error) {
	defer timed(&p.listingTime)()
	t, err := p.listForScan(name, options, named)
	if err != nil {
		return nil, err
	}
	// A filter that all partitions pass is dropped from the plan, which takes their list.
	if t.Deferred != nil && len(t.Keys) > 0 && options.Filter != nil && !p.indexes.MayFindFiles(t, named) {
		return t.Deferred.List()
	}
	if !t.SchemaNeedsFiles() {
		return t, nil // see pruneByMetadata
	}
	if t.IsCached() {
		return t, nil
	}
	if err := p.indexes.FindLayouts(t, named); err != nil {
		return nil, err
	}
	p.lake.Tables.Cache(t)
	return t, nil
}

// listForScan lets indexes spare what they can of a listing.
func (p *Provider) listForScan(name *parse.Table, options table.Options, named map[string]bool) (*table.Table, error) {
	if !p.options.NoIndex {
		// An export must know of all the folders that the table has files in.
		if !p.options.Last && !guard.IsWatching(p.ctx) {
			options.Bookmark = func(path string) string { return p.indexes.Bookmark(path, named) }
		}
		options.StoredListings = func(path string) *table.StoredListings { return p.indexes.StoredListings(path, named) }
	}
	return p.List(name, options)
}

// ReadableTable is Table for all partitions. It leaves out the files that cannot be described, as Readable does.
func (p *Provider) ReadableTable(name *parse.Table, leaveOut func(error) error) (*table.Table, error) {
	t, err := p.listForScan(name, table.Options{}, nil)
	if err != nil || !t.SchemaNeedsFiles() || t.IsCached() {
		return t, err
	}
	readable, err := p.Readable(t, leaveOut)
	if readable == t {
		p.lake.Tables.Cache(t)
	}
	return readable, err
}

// Readable describes a table's files, and returns it without those that fail. It gives each such error to leaveOut, and stops if that returns one.
func (p *Provider) Readable(t *table.Table, leaveOut func(error) error) (*table.Table, error) {
	failure := p.indexes.FindLayouts(t, nil)
	for failure != nil {
		placed, hasPlace := errors.AsType[*fault.Error](failure)
		rest := *t
		rest.Files = slices.DeleteFunc(slices.Clone(t.Files), func(f *table.File) bool { return hasPlace && t.PathOf(f) == placed.Path })
		if len(rest.Files) == len(t.Files) {
			return nil, failure
		}
		if err := leaveOut(failure); err != nil {
			return nil, err
		}
		t = &rest
		failure = p.lake.Tables.Describe(p.ctx, t)
	}
	return t, nil
}

// Unpruned does the same for all the partitions of a table that Table returned.
func (p *Provider) Unpruned(t *table.Table) (*table.Table, error) {
	defer timed(&p.listingTime)()
	all, err := p.lake.Tables.Unpruned(p.ctx, t)
	if err != nil {
		return nil, err
	}
	return all, p.indexes.FindLayouts(all, nil)
}
