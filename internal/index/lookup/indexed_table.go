package lookup

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// TableOf returns the table of an index as it is now: declared, or under the name that a catalog's server has for
// its folder, or else that folder. If a catalog has dropped it, the error is a fault.ErrNotFound.
func (x *Indexes) TableOf(entry *hindex.Entry) (table.Ref, error) {
	folder := x.Declared().AsIndexed(x.env.TableOf(entry.Definition))
	if folder.Declared != nil && !entry.NeedsCatalog {
		return folder, nil
	}
	name := nameOf(entry)
	found, err := x.findRegistered(entry, name)
	switch {
	case found != nil:
		return *found, nil
	case !entry.NeedsCatalog:
		if err != nil && x.ctx.Err() == nil {
			x.warnf("the index %s stays with its folder, since it is not known whether a catalog has that as a table: %v", entry.Name, err)
		}
		return folder, x.ctx.Err()
	case err != nil:
		return table.Ref{}, err
	case x.env.Catalogs.HasServer(name.Catalog):
		return table.Ref{}, fault.New(fault.ErrNotFound, "the catalog no longer has the table %s", entry.Table)
	default:
		return table.Ref{}, fault.New(fault.ErrInvalid, "only its catalog knows the files of %s; name it with --catalog %s=URL", entry.Table, name.Catalog)
	}
}

// nameOf returns the name that an index has stored. For a path, it is the one that Hive would give to that folder.
func nameOf(entry *hindex.Entry) catalog.Name {
	if strings.HasPrefix(entry.Table, "'") {
		schema, _ := table.CutSchemaSuffix(storage.LastName(storage.Parent(entry.Location)))
		return catalog.Name{Place: catalog.Place{Schema: schema}, Table: storage.LastName(entry.Location)}
	}
	catalogName, rest, _ := strings.Cut(entry.Table, ".")
	lastDot := strings.LastIndexByte(rest, '.')
	return catalog.Name{Place: catalog.Place{Catalog: catalogName, Schema: rest[:max(lastDot, 0)]}, Table: rest[lastDot+1:]}
}

// findRegistered asks for the likely name, then for its schema, and then for all tables. It returns nil if no server has the table.
func (x *Indexes) findRegistered(entry *hindex.Entry, likely catalog.Name) (*table.Ref, error) {
	servers := x.env.Catalogs.Servers()
	if x.env.Catalogs.HasServer(likely.Catalog) {
		servers = []string{likely.Catalog}
	}
	searches := []func(server string) ([]table.Ref, error){
		func(server string) ([]table.Ref, error) { return x.refNamed(server, likely) },
		func(server string) ([]table.Ref, error) {
			return x.Refs(catalog.Place{Catalog: server, Schema: likely.Schema})
		},
		func(server string) ([]table.Ref, error) { return x.Refs(catalog.Place{Catalog: server}) },
	}
	for _, search := range searches {
		for _, server := range servers {
			refs, err := search(server)
			if err != nil && !errors.Is(err, fault.ErrNotFound) {
				return nil, err
			}
			for _, ref := range refs {
				if ref.Registered != nil && x.IsOn(entry, ref) && (entry.NeedsCatalog || x.hasFiles(ref)) {
					return x.orPredecessor(entry, ref), nil
				}
			}
		}
	}
	return nil, nil
}

// hasFiles keeps the index of a folder from a table that cannot be read, or whose partitions are not yet registered.
func (x *Indexes) hasFiles(ref table.Ref) bool {
	t, err := x.env.Tables.Open(x.ctx, ref, table.Options{})
	return err == nil && len(t.Files) > 0
}

// orPredecessor returns the table that has taken an index's files along, if a new one has its old name and folder.
func (x *Indexes) orPredecessor(entry *hindex.Entry, ref table.Ref) *table.Ref {
	if !mayHaveMoved(ref) || ref.Path != x.folderOf(entry) || !x.hasLeftFolder(entry) {
		return &ref
	}
	others, _ := x.Refs(catalog.Place{Catalog: ref.CatalogName, Schema: ref.SchemaName}) // without them, the index is built anew
	if at := slices.IndexFunc(others, func(other table.Ref) bool { return x.hasMovedTo(entry, other) }); at >= 0 {
		ref = others[at]
	}
	return &ref
}

func (x *Indexes) refNamed(server string, name catalog.Name) (refs []table.Ref, err error) {
	resolver, err := x.env.Catalogs.Named(server)
	if err != nil {
		return nil, err
	}
	err = resolver.Resolve(x.ctx, name, func(ref table.Ref) error {
		refs = append(refs, ref)
		return nil
	})
	return refs, err
}

type listedRefs struct {
	refs []table.Ref
	err  error
}

// Refs returns the tables of a schema, or of a whole catalog. It asks once. The caller must not change the slice.
func (x *Indexes) Refs(place catalog.Place) ([]table.Ref, error) {
	listed, isKnown := x.refs[place]
	if isKnown {
		return listed.refs, listed.err
	}
	resolver, err := x.Catalog(place)
	if err != nil {
		return nil, err
	}
	listed.refs, listed.err = resolver.Refs(x.ctx, place.Schema)
	if x.refs == nil {
		x.refs = map[catalog.Place]listedRefs{}
	}
	x.refs[place] = listed
	return listed.refs, listed.err
}
