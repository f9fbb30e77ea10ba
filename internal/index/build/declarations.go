package build

import (
	"errors"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/guard"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

func (x *Indexer) createTable(s *parse.CreateTable) error {
	declaration, location, err := table.Declare(s, x.source.Schema(), x.lake.Warehouse)
	if err != nil {
		return err
	}
	// What is stored is longer than what was typed, and must still be within the limits on a statement.
	if _, err := table.Read(declaration.Statement, x.lake.Warehouse); err != nil {
		return err
	}
	checkName := func(all []hindex.Declaration) error {
		if table.Named(all, declaration.Schema, declaration.Name) == nil {
			return nil
		}
		return fault.At(s.Name.Span(), fault.ErrExists, "the table %s is already declared; DROP TABLE forgets that, and touches no data", location.Name)
	}
	registry, err := x.lake.Indexes.Registry(x.ctx)
	if err != nil {
		return err
	}
	err = checkName(registry.Declarations())
	if err == nil {
		err = fault.Place(x.checkLocation(location.Path), s.Location.Span)
	}
	if err == nil {
		err = x.whileLocked(func() error { return x.lake.Indexes.Declare(x.ctx, declaration, checkName) })
	}
	if s.IfNotExists && errors.Is(err, fault.ErrExists) {
		return nil
	}
	return err
}

// checkLocation catches a mistyped path. Whether the files fit is left to queries, since files come and go.
func (x *Indexer) checkLocation(path string) error {
	guard.NotePath(x.ctx, path)
	// A declaration reads no row, so it need not know which writes are committed.
	if _, err := x.lake.Catalog.List(catalog.TrustingFolders(x.ctx), catalog.Location{Path: path}, noPartitions); err != nil {
		return err
	}
	return x.checkApart(path)
}

func (x *Indexer) dropTable(s *parse.DropTable) error {
	registry, err := x.lake.Indexes.Registry(x.ctx)
	if err != nil {
		return err
	}
	unwanted, err := x.lake.Names(registry.Declarations()).Meant(x.ctx, s.Name.Texts(), x.source.Schema())
	if err != nil {
		return fault.Place(err, s.Name.Span())
	}
	if unwanted == nil && s.IfExists {
		return nil
	}
	if unwanted == nil {
		return x.refuseUndeclared(s)
	}
	if err := x.whileLocked(func() error { return x.lake.Indexes.Forget(x.ctx, unwanted) }); err != nil {
		return err
	}
	for _, entry := range registry.Entries {
		if strings.EqualFold(entry.Table, "hive."+unwanted[0].Schema+"."+unwanted[0].Name) {
			x.source.Warnf("the index %s stays with the table's folder; DROP INDEX %s removes it", entry.Name, scan.QuoteName(entry.Name))
		}
	}
	return nil
}

func (x *Indexer) refuseUndeclared(s *parse.DropTable) error {
	t, err := x.source.List(&parse.Table{Path: s.Name, Span: s.Name.Span()}, noPartitions)
	if err != nil {
		return err
	}
	return fault.At(s.Name.Span(), fault.ErrInvalid, "the table %s is not declared, and DROP TABLE never removes a folder", t.Name)
}

// whileLocked makes a change to the registry that needs no second plan, and tidies up after it.
func (x *Indexer) whileLocked(change func() error) error {
	unlock, err := x.lake.Indexes.Lock(x.ctx)
	if err != nil {
		return x.explainWriteError(err)
	}
	defer unlock()
	err = change()
	x.tidyUp("")
	return x.explainWriteError(err)
}
