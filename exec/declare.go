package exec

import (
	"errors"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/guard"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

func (r *execution) createTable(s *parse.CreateTable) error {
	declaration, location, err := declared.Declare(s, r.settings.Schema, r.lake.Warehouse)
	if err != nil {
		return err
	}
	// What is stored is longer than what was typed, and must still be within the limits on a statement.
	if _, err := declared.Read(declaration.Statement, r.lake.Warehouse); err != nil {
		return err
	}
	checkName := func(all []hindex.Declaration) error {
		if declared.Named(all, declaration.Schema, declaration.Name) == nil {
			return nil
		}
		return fault.At(s.Name.Span(), fault.ErrExists, "the table %s is already declared; DROP TABLE forgets that, and touches no data", location.Name)
	}
	registry, err := r.lake.Indexes.Registry(r.ctx)
	if err != nil {
		return err
	}
	err = checkName(registry.Declarations())
	if err == nil {
		err = fault.Place(r.checkLocation(location.Path), s.Location.Span)
	}
	if err == nil {
		err = r.indexer().WhileLocked(func() error { return r.lake.Indexes.Declare(r.ctx, declaration, checkName) })
	}
	if s.IfNotExists && errors.Is(err, fault.ErrExists) {
		return nil
	}
	return err
}

// checkLocation catches a mistyped path. Whether the files fit is left to queries, since files come and go.
func (r *execution) checkLocation(path string) error {
	guard.NotePath(r.ctx, path)
	// A declaration reads no row, so it need not know which writes are committed.
	if _, err := r.lake.Tables.Open(r.ctx, table.Ref{Path: path}, table.Options{Filter: table.NoPartitions, TrustFolders: true}); err != nil {
		return err
	}
	return r.indexer().CheckApart(path)
}

func (r *execution) dropTable(s *parse.DropTable) error {
	registry, err := r.lake.Indexes.Registry(r.ctx)
	if err != nil {
		return err
	}
	name, err := catalog.ParseName(s.Name.Texts(), r.settings.Schema)
	if err != nil {
		return fault.Place(err, s.Name.Span())
	}
	unwanted, err := r.lake.CatalogUnder(registry.Declarations()).Meant(r.ctx, name)
	if err != nil {
		return fault.Place(err, s.Name.Span())
	}
	if unwanted == nil && s.IfExists {
		return nil
	}
	if unwanted == nil {
		return r.refuseUndeclared(s)
	}
	if err := r.indexer().WhileLocked(func() error { return r.lake.Indexes.Forget(r.ctx, unwanted) }); err != nil {
		return err
	}
	for _, entry := range registry.Entries {
		if strings.EqualFold(entry.Table, catalog.FullName(unwanted[0].Schema, unwanted[0].Name)) {
			r.Warnf("the index %s stays with the table's folder; DROP INDEX %s removes it", entry.Name, scan.QuoteName(entry.Name))
		}
	}
	return nil
}

func (r *execution) refuseUndeclared(s *parse.DropTable) error {
	t, err := r.List(&parse.Table{Path: s.Name, Span: s.Name.Span()}, table.Options{Filter: table.NoPartitions})
	if err != nil {
		return err
	}
	return fault.At(s.Name.Span(), fault.ErrInvalid, "the table %s is not declared, and DROP TABLE never removes a folder", t.Name)
}
