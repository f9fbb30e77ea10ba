package scan

import (
	"errors"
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
	if !p.options.NoIndex {
		// An export must know of all the folders that the table has files in.
		if !p.options.Last && !guard.IsWatching(p.ctx) {
			options.Bookmark = func(path string) string { return p.indexes.Bookmark(path, named) }
		}
		options.StoredListings = func(path string) *table.StoredListings { return p.indexes.StoredListings(path, named) }
	}
	t, err := p.List(name, options)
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

// Unpruned does the same for all the partitions of a table that Table returned.
func (p *Provider) Unpruned(t *table.Table) (*table.Table, error) {
	defer timed(&p.listingTime)()
	all, err := p.lake.Tables.Unpruned(p.ctx, t)
	if err != nil {
		return nil, err
	}
	return all, p.indexes.FindLayouts(all, nil)
}
