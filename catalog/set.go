package catalog

import (
	"maps"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// Set is the catalogs of an engine, by their names in lower case.
type Set struct {
	byName map[string]Resolver
	// servers are the names of all but the warehouse's folders, in order.
	servers []string
}

// OpenSet returns the catalogs at some addresses. Unless one of them has DefaultName, the warehouse's folders do.
func OpenSet(addresses []Address, warehouse string, tables *table.Reader) (_ *Set, err error) {
	s := &Set{byName: map[string]Resolver{DefaultName: OpenWarehouse(warehouse, tables)}}
	for _, address := range addresses {
		if s.HasServer(address.Name) {
			return nil, fault.New(fault.ErrInvalid, "two catalogs have the name %s; give each its own, as NAME=URL", address.Name)
		}
		address.Tables = tables
		s.byName[address.Name], err = OpenURL(address.URL, address.Settings)
		if err != nil {
			return nil, err
		}
		s.servers = append(s.servers, address.Name)
	}
	slices.Sort(s.servers)
	return s, nil
}

// Names returns those of all catalogs, in order.
func (s *Set) Names() []string { return slices.Sorted(maps.Keys(s.byName)) }

// Servers returns the names of the catalogs that servers keep. The caller must not change the slice.
func (s *Set) Servers() []string { return s.servers }

// HasServer reports whether a server keeps the catalog with a name.
func (s *Set) HasServer(name string) bool { return slices.Contains(s.servers, name) }

// Default returns the catalog with DefaultName.
func (s *Set) Default() Resolver { return s.byName[DefaultName] }

// Named returns the catalog with a name.
func (s *Set) Named(name string) (Resolver, error) {
	switch resolver := s.byName[name]; {
	case resolver != nil:
		return resolver, nil
	case len(s.byName) == 1:
		return nil, fault.New(fault.ErrNotFound, "unknown catalog %q; the only one is %s, and --catalog NAME=URL adds another", name, DefaultName)
	default:
		return nil, fault.New(fault.ErrNotFound, "unknown catalog %q; there are %s", name, fault.Listed(s.Names(), "and"))
	}
}

// Close releases the idle connections.
func (s *Set) Close() {
	for _, resolver := range s.byName {
		resolver.Close()
	}
}
