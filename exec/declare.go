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
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/build"
	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// declarer runs CREATE and DROP for tables and views. They write to the index folder, under its lock.
type declarer struct {
	*statement
	indexer *build.Indexer
}

func (d declarer) createTable(s *parse.CreateTable) error {
	if name, err := catalog.ParseName(s.Name.Texts(), d.settings.Current); err == nil {
		if _, err := d.lake.Catalogs.Named(name.CatalogName()); err != nil {
			return fault.Place(err, s.Name.Span())
		}
	}
	declaration, location, err := declared.Declare(s, d.settings.Current, d.lake.Warehouse)
	if err != nil {
		return err
	}
	// What is stored is longer than what was typed, and must still be within the limits on a statement.
	if _, err := declared.Read(declaration.Statement, d.lake.Warehouse); err != nil {
		return err
	}
	checkName := func(all []hindex.Declaration) (none []hindex.Declaration, _ error) {
		if old := declared.Named(all, declaration.Schema, declaration.Name); old != nil {
			return nil, errDeclared(s.Name, old[0])
		}
		return nil, nil
	}
	registry, err := d.lake.Indexes.Registry(d.ctx)
	if err != nil {
		return err
	}
	_, err = checkName(registry.Declarations())
	if err == nil {
		err = fault.Place(d.checkNotInCatalog(location), s.Name.Span())
	}
	if err == nil {
		err = fault.Place(d.checkLocation(location.Path, s.Location.Text), s.Location.Span)
	}
	if err == nil {
		err = d.indexer.WhileLocked(func() error { return d.lake.Indexes.Declare(d.ctx, declaration, checkName) })
	}
	if s.IfNotExists && errors.Is(err, fault.ErrExists) {
		return nil
	}
	return err
}

func errDeclared(written parse.Path, old hindex.Declaration) error {
	name := catalog.FullName(old.Schema, cmp.Or(old.Name, written[len(written)-1].Text))
	if declared.IsView(old) {
		return fault.At(written.Span(), fault.ErrExists, "there is already a view %s; CREATE OR REPLACE VIEW changes it, and DROP VIEW forgets it", name)
	}
	return fault.At(written.Span(), fault.ErrExists, "the table %s is already declared; DROP TABLE forgets that, and touches no data", name)
}

func (d declarer) checkNotInCatalog(declared table.Ref) error {
	isHiding, err := d.provider.Declared().Hides(d.ctx, declared)
	if isHiding {
		return fault.New(fault.ErrExists, "the catalog already has the table %s", declared.Name)
	}
	return err
}

// checkLocation catches a mistyped path. Whether the files fit is left to queries, since files come and go.
func (d declarer) checkLocation(path, written string) error {
	guard.NotePath(d.ctx, path)
	// A declaration reads no row, so it need not know which writes are committed.
	_, err := d.lake.Tables.Open(d.ctx, table.Ref{Path: path}, table.Options{Filter: table.NoPartitions, TrustFolders: true})
	if errors.Is(err, fault.ErrNotFound) && table.HasWildcard(written) {
		return fault.New(fault.ErrUnsupported, "nothing is named '%s', and a glob cannot be declared as a table; name the folder", written)
	}
	if err != nil {
		return err
	}
	return d.indexer.CheckApart(path)
}

func (d declarer) dropTable(s *parse.DropTable) error {
	registry, err := d.lake.Indexes.Registry(d.ctx)
	if err != nil {
		return err
	}
	name, err := catalog.ParseName(s.Name.Texts(), d.settings.Current)
	if err != nil {
		return fault.Place(err, s.Name.Span())
	}
	var unwanted []hindex.Declaration
	if name.CatalogName() == catalog.DefaultName {
		unwanted, err = d.lake.CatalogUnder(registry.Declarations()).Meant(d.ctx, name)
	} else {
		_, err = d.provider.Catalog(name.Place)
	}
	if err != nil {
		return fault.Place(err, s.Name.Span())
	}
	switch isView := slices.ContainsFunc(unwanted, declared.IsView); {
	case isView && !s.IsView:
		return fault.At(s.Name.Span(), fault.ErrInvalid, "%s is a view; DROP VIEW forgets it", s.Name)
	case s.IsView && unwanted == nil && s.IfExists:
		return nil
	case s.IsView && unwanted == nil:
		return fault.At(s.Name.Span(), fault.ErrNotFound, "unknown view %q", s.Name)
	case s.IsView && !isView && unwanted[0].Statement != "":
		return fault.At(s.Name.Span(), fault.ErrInvalid, "%s is a table, not a view", s.Name)
	}
	if unwanted == nil && s.IfExists && !d.lake.Catalogs.HasServer(name.CatalogName()) {
		return nil
	}
	if unwanted == nil {
		return d.refuseUndeclared(s)
	}
	if err := d.indexer.WhileLocked(func() error { return d.lake.Indexes.Forget(d.ctx, unwanted) }); err != nil {
		return err
	}
	for _, entry := range registry.Entries {
		if strings.EqualFold(entry.Table, catalog.FullName(unwanted[0].Schema, unwanted[0].Name)) {
			d.provider.Warnf("the index %s stays with the table's folder; DROP INDEX %s removes it", entry.Name, index.QuoteName(entry.Name))
		}
	}
	return nil
}

func (d declarer) refuseUndeclared(s *parse.DropTable) error {
	t, err := d.provider.List(&parse.Table{Path: s.Name, Span: s.Name.Span()}, namesOnly)
	switch {
	case s.IfExists && errors.Is(err, fault.ErrNotFound):
		return nil
	case err != nil:
		return err
	case t.Registered != nil:
		return fault.At(s.Name.Span(), fault.ErrInvalid, "%s is a table of a catalog, which minisql never writes to", t.Name)
	}
	return fault.At(s.Name.Span(), fault.ErrInvalid, "the table %s is not declared, and DROP TABLE never removes a folder", t.Name)
}
