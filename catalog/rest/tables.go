package rest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/table"
)

func (c *client) Tables(ctx context.Context, schema string) (names []string, err error) {
	err = c.inNamespace(ctx, schema, func(server *config, levels namespace) (bool, error) {
		tables, views, err := c.contents(ctx, server, levels)
		names = append(tables, views...)
		return len(names) > 0, err
	})
	return names, err
}

func (c *client) Table(ctx context.Context, schema, name string) (ref table.Ref, err error) {
	err = c.inNamespace(ctx, schema, func(server *config, levels namespace) (_ bool, err error) {
		ref, err = c.tableOrView(ctx, identifier{server, levels, name})
		return err == nil, err
	})
	return ref, err
}

func (c *client) Refs(ctx context.Context, schema string) (refs []table.Ref, err error) {
	err = c.inNamespace(ctx, schema, func(server *config, levels namespace) (_ bool, err error) {
		refs, err = c.refsIn(ctx, server, levels)
		return len(refs) > 0, err
	})
	return refs, err
}

// contents lists a namespace. A name is in only one of the lists, and only once.
func (c *client) contents(ctx context.Context, server *config, levels namespace) (tables, views []string, err error) {
	tables, err = c.tablesIn(ctx, server, levels)
	if err != nil {
		return nil, nil, err
	}
	views, err = c.viewsIn(ctx, server, levels)
	views = slices.DeleteFunc(views, func(name string) bool {
		_, isTable := slices.BinarySearch(tables, name)
		return isTable
	})
	return tables, views, err
}

func (c *client) tablesIn(ctx context.Context, server *config, levels namespace) ([]string, error) {
	if !server.offers(listTables) {
		return nil, c.errNotOffered(listTables)
	}
	names, err := c.namesIn(ctx, server, levels, "tables")
	if isUnknownName(err) {
		return nil, c.fail(fault.ErrNotFound, "unknown schema %q", levels.schema())
	}
	if mayBeUnknownName(err) {
		if _, unlisted := c.listedNamespace(ctx, server, levels.schema()); errors.Is(unlisted, fault.ErrNotFound) {
			return nil, unlisted
		}
	}
	return names, err
}

// viewsIn takes views that the server will not list for none. They hold no rows, so no answer depends on them.
func (c *client) viewsIn(ctx context.Context, server *config, levels namespace) ([]string, error) {
	if !server.offers(listViews) {
		return nil, nil
	}
	names, err := c.namesIn(ctx, server, levels, "views")
	if isNotOffered(err) || hasStatus(err, http.StatusForbidden) {
		return nil, nil
	}
	return names, err
}

// namesIn returns the tables or the views, in order.
func (c *client) namesIn(ctx context.Context, server *config, levels namespace, collection string) (names []string, err error) {
	purpose := fmt.Sprintf("list the %s in %q", collection, levels.schema())
	listed, err := c.list(ctx, server.request(purpose, server.routeOf(levels)+"/"+collection))
	for _, id := range listed.Identifiers {
		names = append(names, id.Name)
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (c *client) tableOrView(ctx context.Context, id identifier) (table.Ref, error) {
	ref, err := c.refOf(ctx, id)
	isAbsent := isUnknownName(err)
	if !isAbsent && (mayBeUnknownName(err) || mayBeMisread(id.name)) {
		tables, unlisted := c.tablesIn(ctx, id.server, id.namespace)
		if errors.Is(unlisted, fault.ErrNotFound) {
			return table.Ref{}, unlisted
		}
		if unlisted != nil {
			return table.Ref{}, cmp.Or(err, unlisted)
		}
		isAbsent = !slices.Contains(tables, id.name)
	}
	if !isAbsent {
		return ref, err
	}
	views, err := c.viewsIn(ctx, id.server, id.namespace)
	if err == nil && !slices.Contains(views, id.name) {
		err = c.fail(fault.ErrNotFound, "unknown table %q in %s", id.name, id.namespace.schema())
	}
	return id.refused(table.ErrView), err
}

// mostHeldMetadata bounds what the Refs of one schema hold. The other tables are read from their metadata files.
const mostHeldMetadata = 64 << 20

func (c *client) refsIn(ctx context.Context, server *config, levels namespace) ([]table.Ref, error) {
	tables, views, err := c.contents(ctx, server, levels)
	if err != nil {
		return nil, err
	}
	refs := make([]table.Ref, len(tables))
	var heldBytes atomic.Int64
	err = work.Each(ctx, len(tables), catalog.ParallelCalls, func(i int) error {
		id := identifier{server, levels, tables[i]}
		ref, err := c.refOf(ctx, id)
		switch {
		case isUnknownName(err) && !mayBeMisread(id.name): // dropped since the listing
		case hasStatus(err, http.StatusForbidden, http.StatusNotFound, http.StatusBadRequest):
			refs[i] = id.refused(withoutStatus(err))
		case err != nil:
			return err
		default:
			if heldBytes.Add(int64(len(ref.Registered.Metadata))) > mostHeldMetadata {
				ref.Registered.Metadata = nil
			}
			refs[i] = ref
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, name := range views {
		refs = append(refs, identifier{server, levels, name}.refused(table.ErrView))
	}
	return slices.DeleteFunc(refs, func(ref table.Ref) bool { return ref.Registered == nil }), nil
}
