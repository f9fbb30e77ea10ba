package scan

import (
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// History returns the list of versions that a name such as "t$history" stands for.
// It returns nil for any other name, and if a table has that very name.
func (p *Provider) History(name *parse.Table) (history *table.History, err error) {
	last := name.Location
	if name.Path != nil {
		last = name.Path[len(name.Path)-1].Text
	}
	base, suffix := table.CutHistorySuffix(last)
	if suffix == "" {
		return nil, nil
	}
	defer timed(&p.listingTime)()
	options := table.Options{Filter: table.NoPartitions, ColumnsOnly: true, TrustFolders: p.options.TrustFolders}
	err = p.withRef(name, last, func(ref table.Ref) error {
		if ref.Registered != nil {
			return nil // its catalog has it, whatever its folder holds
		}
		_, err := p.lake.Tables.Open(p.ctx, ref, options)
		return err
	})
	if !errors.Is(err, fault.ErrNotFound) {
		return nil, nil // listing that table reports what is wrong with it
	}
	err = p.withRef(name, base, func(ref table.Ref) (err error) {
		history, err = p.lake.Tables.History(p.ctx, ref, suffix, options)
		return err
	})
	if err != nil {
		return nil, err
	}
	guard.NotePath(p.ctx, history.Of.Path)
	return history, nil
}

// withRef calls use with the table that a name means once its last part, or its path, is replaced.
func (p *Provider) withRef(name *parse.Table, last string, use func(table.Ref) error) error {
	if name.Path == nil {
		return p.lake.Paths().Resolve(last, use)
	}
	qualifier := name.Path[: len(name.Path)-1 : len(name.Path)-1]
	return p.resolve(append(qualifier, parse.Name{Text: last}), use)
}
