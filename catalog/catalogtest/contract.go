// Package catalogtest has the contract test that every catalog runs.
package catalogtest

import (
	"errors"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/tabletest"
)

// Table is one that a catalog under test has.
type Table struct{ Schema, Name string }

var tables = []Table{{"crm", "users"}, {"crm", "events"}, {"shop", "orders"}, {"shop", "events"}}

// subject is a catalog with tables. Each has a data file with its name.
type subject struct {
	*tabletest.Disk
	catalog.Resolver
}

// Run checks a catalog against catalog.Resolver. newCatalog returns one with some tables, and the folder of the disk for each.
// Its name is hive, and it has an empty schema named default.
func Run(t *testing.T, newCatalog func(d *tabletest.Disk, tables []Table) (_ catalog.Resolver, folderOf func(Table) string)) {
	for name, test := range map[string]func(subject){
		"Schemas":                testSchemas,
		"Tables":                 testTables,
		"RefsAreWhatNamesMean":   testRefs,
		"NamesInAnyLetterCase":   testNames,
		"UnknownNames":           testUnknownNames,
		"NamesAreText":           testNamesAreText,
		"ErrorOfOpenIsPassedOn":  testErrorOfOpen,
		"BareNameMustBeOneTable": testBareNames,
	} {
		t.Run(name, func(t *testing.T) {
			d := tabletest.NewDisk(t)
			resolver, folderOf := newCatalog(d, tables)
			for _, made := range tables {
				d.Write(folderOf(made)+"/"+made.Schema+"."+made.Name, "rows")
			}
			test(subject{d, resolver})
		})
	}
}

// resolve returns the Ref of a name, and the name of the table's data file.
func (s subject) resolve(written ...string) (found table.Ref, file string, err error) {
	name, err := catalog.ParseName(written, catalog.Place{})
	s.Must(err)
	err = s.Resolve(s.Context(), name, func(ref table.Ref) error {
		entries, err := s.Reader(1).Store.List(s.Context(), ref.Path, storage.ListOptions{})
		if storage.IsMissing(err) {
			return fault.ErrNotFound
		}
		for _, entry := range entries {
			if !entry.Dir {
				found, file = ref, entry.Name
			}
		}
		return err
	})
	return found, file, err
}

func (s subject) wantNames(got []string, err error, want string) {
	s.Helper()
	if err != nil || strings.Join(got, " ") != want {
		s.Errorf("got %q and %v, want %s", got, err, want)
	}
}

func testSchemas(s subject) {
	all, err := s.Schemas(s.Context(), catalog.AnyName)
	s.wantNames(all, err, "crm default shop")
	wanted, err := s.Schemas(s.Context(), func(name string) bool { return name == "shop" })
	s.wantNames(wanted, err, "shop")
}

func testTables(s subject) {
	for schema, want := range map[string]string{"crm": "events users", "SHOP": "events orders", "": "crm.events crm.users shop.events shop.orders"} {
		names, err := s.Tables(s.Context(), schema)
		s.wantNames(names, err, want)
	}
}

func testRefs(s subject) {
	for schema, count := range map[string]int{"": len(tables), "crm": 2} {
		refs, err := s.Refs(s.Context(), schema)
		if len(refs) != count || err != nil {
			s.Errorf("%q has %v and %v", schema, refs, err)
		}
		for _, ref := range refs {
			found, file, err := s.resolve(ref.SchemaName, ref.TableName)
			if err != nil || found.Path != ref.Path || found.Name != ref.Name || ref.Name != "hive."+file {
				s.Errorf("%v resolves to %v with the file %s and %v", ref, found, file, err)
			}
		}
	}
}

func testNames(s subject) {
	for _, written := range [][]string{{"shop", "events"}, {"Shop", "EVENTS"}, {"HIVE", "shop", "events"}} {
		if ref, file, err := s.resolve(written...); err != nil || file != "shop.events" || ref.Name != "hive.shop.events" {
			s.Errorf("%q is %s with the file %s and %v", written, ref.Name, file, err)
		}
	}
}

func (s subject) wantError(kind error, words string, written ...string) {
	s.Helper()
	if _, _, err := s.resolve(written...); !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		s.Errorf("%q: got %v, want %v with %s", written, err, kind, words)
	}
}

func testUnknownNames(s subject) {
	s.wantError(fault.ErrNotFound, `unknown table "user" in crm; did you mean "users"?`, "crm", "user")
	s.wantError(fault.ErrNotFound, `unknown table "orders" in crm`, "crm", "orders")
	s.wantError(fault.ErrNotFound, `did you mean "shop"?`, "shops", "orders")
	if names, err := s.Tables(s.Context(), "absent"); !errors.Is(err, fault.ErrNotFound) {
		s.Errorf("an unknown schema has %q and %v", names, err)
	}
}

func testNamesAreText(s subject) {
	for _, name := range []string{"*", "%", "use_s", ".", "..", "users/", "../shop.db/orders", "users' OR '1' = '1"} {
		s.wantError(fault.ErrNotFound, "unknown table", "crm", name)
	}
}

func testErrorOfOpen(s subject) {
	failure := errors.New("the disk is failing")
	err := s.Resolve(s.Context(), catalog.Name{Place: catalog.Place{Schema: "crm"}, Table: "users"}, func(table.Ref) error { return failure })
	if !errors.Is(err, failure) {
		s.Errorf("got %v", err)
	}
}

func testBareNames(s subject) {
	if _, file, err := s.resolve("orders"); err != nil || file != "shop.orders" {
		s.Errorf("got the file %s and %v", file, err)
	}
	s.wantError(fault.ErrInvalid, "hive.crm.events or hive.shop.events", "events")
}
