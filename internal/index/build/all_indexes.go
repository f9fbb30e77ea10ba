package build

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// registry returns the indexes of a warehouse. A mistyped one must not pass for one without indexes.
func (x *Indexer) registry() (*hindex.Registry, error) {
	if !x.lake.Catalogs.HasServer(catalog.DefaultName) {
		if _, err := x.lake.Catalogs.Default().Tables(x.ctx, catalog.DefaultSchema); err != nil {
			return nil, err
		}
	}
	registry, err := x.lake.Indexes.Registry(x.ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range registry.Unknown() {
		x.provider.Warnf("the index %s needs a later release of minisql, and is left out", name)
	}
	return registry, nil
}

// indexesOn returns the indexes of a table or, if that is nil, all.
func (x *Indexer) indexesOn(registry *hindex.Registry, name *parse.Table) ([]*hindex.Entry, error) {
	entries, where := slices.Clone(registry.Entries), "in "+x.lake.IndexDir
	if name != nil {
		t, err := x.provider.List(name, table.Options{Filter: table.NoPartitions})
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(e *hindex.Entry) bool { return !x.provider.IsOn(e, t.Ref) })
		x.named = &t.Ref
		where = "on " + t.Name
	}
	if len(entries) == 0 {
		x.provider.Warnf("there is no index %s", where)
	}
	return entries, nil
}

// updateIndexes goes on past an index that fails, so that one broken table does not let the others go stale.
func (x *Indexer) updateIndexes(s *parse.UpdateIndexes) error {
	registry, err := x.registry()
	if err != nil {
		return err
	}
	entries, err := x.indexesOn(registry, s.Table)
	if err != nil {
		return err
	}
	if len(entries) == 0 && registry.Damage != nil {
		return x.WhileLocked(func() error { return x.lake.Indexes.Rewrite(x.ctx) })
	}
	var failures []error
	for _, entry := range entries {
		err := x.changeIndex(&parse.UpdateIndex{IndexName: parse.IndexName{Name: parse.Name{Text: entry.Name}, IfExists: true}})
		if x.ctx.Err() != nil {
			return x.ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("the index %s: %w", entry.Name, err))
		}
	}
	return x.sumUp(failures, len(entries), "indexes", "update", "updated")
}

// sumUp returns the first of the failures of a statement that has gone on past them, and warns of the others.
func (x *Indexer) sumUp(failures []error, tried int, things, verb, participle string) error {
	if failures == nil {
		return nil
	}
	for _, later := range failures[1:] {
		x.provider.Warnf("could not %s %v", verb, later)
	}
	return fmt.Errorf("%d of %d %s could not be %s, first %w", len(failures), tried, things, participle, failures[0])
}

// checkIndexes returns its rows also if it fails.
func (x *Indexer) checkIndexes(s *parse.CheckIndexes) (*Result, error) {
	registry, err := x.registry()
	if err != nil {
		return nil, err
	}
	entries, err := x.indexesOn(registry, s.Table)
	if err != nil {
		return nil, err
	}
	result, err := x.describeIndexes(registry, entries, x.lake.Indexes.Verify)
	if errors.Is(err, errReplaced) {
		return x.checkIndexes(s)
	}
	if err != nil {
		return nil, err
	}
	kind := fault.ErrChanged
	var findings []string
	for _, row := range result.Rows {
		status := row[len(row)-1].Text
		if status != statusOK {
			findings = append(findings, row[0].Text+" ("+status+")")
		}
		if status == statusDamaged {
			kind = fault.ErrCorrupt
		}
	}
	switch {
	case findings != nil:
		return result, fault.New(kind, "not OK: %s", strings.Join(findings, ", "))
	case registry.Damage != nil:
		return result, fault.New(fault.ErrCorrupt, "the list of indexes is damaged: %v", registry.Damage)
	case registry.Unknown() != nil && s.Table == nil:
		return result, fault.New(fault.ErrUnsupported, "only a later release can check %s", strings.Join(registry.Unknown(), ", "))
	default:
		return result, nil
	}
}
