package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/table"
)

// Server is the client of a catalog's server. It is safe for concurrent use, and keeps no answer.
// Names are text, and may be in any order. An unknown one is a fault.ErrNotFound, and nothing else is.
//
// A Ref has the SchemaName and TableName as the server spells them, and a Registration. OnServer adds the other names.
type Server interface {
	Schemas(ctx context.Context) ([]string, error)
	// Tables may take an unknown schema for an empty one. Views are among the names.
	Tables(ctx context.Context, schema string) ([]string, error)
	Table(ctx context.Context, schema, name string) (table.Ref, error)
	// Refs is Table for all of Tables, in as few calls as the server allows.
	Refs(ctx context.Context, schema string) ([]table.Ref, error)
	// Close releases the idle connections. Calls may still follow.
	Close()
}

// ParallelCalls is how many calls of one statement a server is given at once.
const ParallelCalls = 8

// OnServer returns the catalog with a name whose tables a server knows.
func OnServer(name string, server Server) Resolver { return &serverResolver{name, server} }

type serverResolver struct {
	name   string
	server Server
}

func (c *serverResolver) Close() { c.server.Close() }

func (c *serverResolver) Schemas(ctx context.Context, isWanted func(name string) bool) ([]string, error) {
	schemas, err := c.server.Schemas(ctx)
	slices.Sort(schemas)
	return slices.DeleteFunc(schemas, func(name string) bool { return !isWanted(name) }), err
}

func (c *serverResolver) Tables(ctx context.Context, schema string) ([]string, error) {
	if schema != "" {
		_, tables, err := c.tablesIn(ctx, schema)
		return tables, err
	}
	_, tables, err := c.tablesIn(ctx, DefaultSchema)
	if len(tables) > 0 || err != nil && !errors.Is(err, fault.ErrNotFound) {
		return tables, err
	}
	all, err := c.allTables(ctx)
	for _, name := range all {
		tables = append(tables, name.Schema+"."+name.Table)
	}
	return tables, err
}

// tablesIn also returns the schema's name as the server spells it.
func (c *serverResolver) tablesIn(ctx context.Context, schema string) (spelled string, tables []string, err error) {
	spelled = schema
	tables, err = c.server.Tables(ctx, schema)
	if len(tables) == 0 && (err == nil || errors.Is(err, fault.ErrNotFound)) {
		spelled, err = c.findSchema(ctx, schema)
		if err == nil && spelled != schema {
			tables, err = c.server.Tables(ctx, spelled)
		}
	}
	slices.Sort(tables)
	return spelled, tables, err
}

func (c *serverResolver) findSchema(ctx context.Context, schema string) (string, error) {
	schemas, err := c.Schemas(ctx, AnyName)
	if err != nil {
		return "", err
	}
	spelled, err := onlyMatch(schemas, schema)
	if spelled == "" && err == nil {
		hint := fault.Suggest(schema, append(schemas, InformationSchema))
		return "", fault.New(fault.ErrNotFound, "unknown schema %q in the catalog %s%s", schema, c.name, hint)
	}
	return spelled, err
}

// onlyMatch returns the name that equals wanted or, failing that, differs only in letter case. It is empty if there is none.
func onlyMatch(names []string, wanted string) (string, error) {
	if slices.Contains(names, wanted) {
		return wanted, nil
	}
	matches := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.EqualFold(name, wanted) })
	if len(matches) > 1 {
		return "", fault.New(fault.ErrInvalid, "the name %q is ambiguous: it may be %s", wanted, strings.Join(matches, " or "))
	}
	return strings.Join(matches, ""), nil
}

// inEachSchema joins what list gives for every schema. One that is dropped meanwhile has nothing.
func inEachSchema[T any](ctx context.Context, c *serverResolver, list func(schema string) ([]T, error)) ([]T, error) {
	schemas, err := c.Schemas(ctx, AnyName)
	if err != nil {
		return nil, err
	}
	lists := make([][]T, len(schemas))
	err = work.Each(ctx, len(schemas), ParallelCalls, func(i int) (err error) {
		lists[i], err = list(schemas[i])
		if errors.Is(err, fault.ErrNotFound) {
			return nil
		}
		return err
	})
	return slices.Concat(lists...), err
}

func (c *serverResolver) allTables(ctx context.Context) ([]Name, error) {
	return inEachSchema(ctx, c, func(schema string) (names []Name, err error) {
		tables, err := c.server.Tables(ctx, schema)
		slices.Sort(tables)
		for _, name := range tables {
			names = append(names, Name{Place: Place{Schema: schema}, Table: name})
		}
		return names, err
	})
}

func (c *serverResolver) Refs(ctx context.Context, schema string) ([]table.Ref, error) {
	refsIn := func(schema string) ([]table.Ref, error) {
		refs, err := c.server.Refs(ctx, schema)
		for i, ref := range refs {
			refs[i] = c.named(ref)
		}
		slices.SortFunc(refs, func(a, b table.Ref) int { return strings.Compare(a.Name, b.Name) })
		return refs, err
	}
	if schema == "" {
		return inEachSchema(ctx, c, refsIn)
	}
	spelled, err := c.findSchema(ctx, schema)
	if err != nil {
		return nil, err
	}
	return refsIn(spelled)
}

func (c *serverResolver) named(ref table.Ref) table.Ref {
	ref.CatalogName = c.name
	ref.Name = c.name + "." + ref.SchemaName + "." + ref.TableName
	return ref
}

func (c *serverResolver) Resolve(ctx context.Context, name Name, open func(table.Ref) error) error {
	ref, err := c.server.Table(ctx, cmp.Or(name.Schema, DefaultSchema), name.Table)
	if errors.Is(err, fault.ErrNotFound) {
		ref, err = c.search(ctx, name)
	}
	if err != nil {
		return err
	}
	return open(c.named(ref))
}

// search is for a name in another letter case, or without its schema.
func (c *serverResolver) search(ctx context.Context, name Name) (_ table.Ref, err error) {
	var found Name
	if name.Schema == "" {
		found, err = c.inAnySchema(ctx, name.Table)
	} else {
		found, err = c.inSchema(ctx, name.Schema, name.Table)
	}
	if err != nil {
		return table.Ref{}, err
	}
	return c.server.Table(ctx, found.Schema, found.Table)
}

func (c *serverResolver) inSchema(ctx context.Context, schema, name string) (Name, error) {
	schema, tables, err := c.tablesIn(ctx, schema)
	if err != nil {
		return Name{}, err
	}
	spelled, err := onlyMatch(tables, name)
	if spelled == "" && err == nil {
		err = fault.New(fault.ErrNotFound, "unknown table %q in %s%s", name, schema, fault.Suggest(name, tables))
	}
	return Name{Place: Place{Schema: schema}, Table: spelled}, err
}

func (c *serverResolver) inAnySchema(ctx context.Context, name string) (Name, error) {
	all, err := c.allTables(ctx)
	if err != nil {
		return Name{}, fault.New(fault.ErrStorage, "cannot look for the table %q in every schema; write its schema, or USE one: %w", name, err)
	}
	var matches []Name
	var known, candidates []string
	for _, other := range all {
		known = append(known, other.Table)
		if strings.EqualFold(other.Table, name) {
			matches = append(matches, other)
			candidates = append(candidates, c.name+"."+other.Schema+"."+other.Table)
		}
	}
	switch len(matches) {
	case 0:
		return Name{}, fault.New(fault.ErrNotFound, "unknown table %q in the catalog %s%s", name, c.name, fault.Suggest(name, known))
	case 1:
		return matches[0], nil
	default:
		return Name{}, ErrAmbiguous(name, candidates)
	}
}
