package glue

import (
	"maps"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

func TestTableTakesOneCall(t *testing.T) {
	m := newMock(t)
	m.addTable(ownAccount, "crm", "users", "day date")
	ref, err := m.resolve(m.open("glue://"), "CRM", "Users")
	m.must(err)
	if ref.Name != "hive.crm.users" || ref.Path != "/lake/users" || len(ref.Declared.Columns) != 2 || ref.Declared.Keys[0].Name != "day" {
		t.Errorf("got %+v", ref)
	}
	m.wantCalls("GetTable")
}

func TestDefaultDatabaseMayBeAbsent(t *testing.T) {
	m := newMock(t)
	m.addTable(ownAccount, "crm", "users")
	if names, err := m.open("glue://").Tables(m.ctx, ""); strings.Join(names, " ") != "crm.users" || m.ref("", "users").Path != "/lake/users" {
		t.Errorf("got %q and %v", names, err)
	}
}

func TestImpossibleNamesAreNotSent(t *testing.T) {
	m := newMock(t)
	m.addTable(ownAccount, "crm", "users")
	for _, name := range []string{strings.Repeat("x", 256), "a\nb", "\xff"} {
		_, err := m.resolve(m.open("glue://"), "crm", name)
		m.wantError(err, fault.ErrNotFound, "unknown table")
		m.wantCalls("GetTables")
	}
}

func TestIcebergTableNeedsNoStorageDescriptor(t *testing.T) {
	m := newMock(t)
	parameters := object{"table_type": "ICEBERG", "metadata_location": "/lake/users/metadata/1.metadata.json"}
	maps.Copy(m.addTable(ownAccount, "crm", "users"), object{"StorageDescriptor": nil, "Parameters": parameters})
	if got := m.ref("crm", "users").Registered; got.MetadataFile != parameters["metadata_location"] {
		t.Errorf("got %+v", got)
	}
}

func TestRefusedTables(t *testing.T) {
	descriptor := func(changes object) object {
		changed := orcAt("/lake/users")
		maps.Copy(changed, changes)
		return object{"StorageDescriptor": changed}
	}
	link := func(name, region string) object {
		return object{"StorageDescriptor": nil, "TargetTable": object{"CatalogId": ownAccount, "DatabaseName": "crm", "Name": name, "Region": region}}
	}
	for words, changes := range map[string]object{
		"no StorageDescriptor": {"StorageDescriptor": nil},
		"it is a view":         {"StorageDescriptor": nil, "TableType": "VIRTUAL_VIEW"},
		"views of a catalog":   {"IsMultiDialectView": true},
		"governed table":       {"TableType": "GOVERNED"},
		"security policy eu":   {"RLSProperties": object{"DefaultRLSPolicy": "eu"}},
		"Schema Registry":      descriptor(object{"Columns": nil, "SchemaReference": object{"SchemaVersionNumber": 1}}),
		"AdditionalLocations":  descriptor(object{"AdditionalLocations": []string{"/lake/more"}}),
		"resource link to crm.gone, which cannot be read":                   link("gone", ""),
		"which is a link too":                                               link("users", "eu-west-1"),
		"query crm.far in the catalog glue://111111111111?region=us-east-1": link("far", "us-east-1"),
	} {
		m := newMock(t)
		maps.Copy(m.addTable(ownAccount, "crm", "users"), changes)
		_, err := m.resolve(m.open("glue://"), "crm", "users")
		m.wantError(err, fault.ErrUnsupported, words)
		refs, err := m.open("glue://").Refs(m.ctx, "crm")
		m.must(err)
		m.wantError(refs[0].Registered.Refusal, fault.ErrUnsupported, words)
	}
}

func TestTransactionalTableHasNoWriteIDs(t *testing.T) {
	m := newMock(t)
	m.addTable(ownAccount, "crm", "users")["Parameters"] = object{"transactional": "true"}
	_, err := m.ref("crm", "users").Registered.ValidWrites(m.ctx)
	m.wantError(err, fault.ErrUnsupported, "Glue does not record which of its writes were committed")
}

func TestResourceLinksAreFollowed(t *testing.T) {
	m := newMock(t)
	shared := m.addTable(otherAccount, "sales", "orders", "day date")
	m.addPartition(otherAccount+"/sales/orders", "2024-01-01")
	m.addDatabase(ownAccount, "linked")["TargetDatabase"] = object{"CatalogId": otherAccount, "DatabaseName": "sales"}
	target := object{"CatalogId": otherAccount, "DatabaseName": "sales", "Name": "orders"}
	maps.Copy(m.addTable(ownAccount, "crm", "bought"), object{"StorageDescriptor": nil, "PartitionKeys": nil, "TargetTable": target})
	// Where Glue follows a link to a database by itself, its answer has the target's names.
	m.addDatabase(ownAccount, "followed")
	m.tables[ownAccount+"/followed/orders"] = shared
	m.addPartition(ownAccount+"/followed/orders", "2024-01-01")

	for schema, name := range map[string]string{"linked": "orders", "crm": "bought", "followed": "orders"} {
		refs, err := m.open("glue://").Refs(m.ctx, schema)
		m.must(err)
		for _, ref := range []table.Ref{m.ref(schema, name), refs[0]} {
			partitions, err := ref.Registered.Partitions(m.ctx, table.PartitionQuery{Keys: ref.Declared.Keys})
			if ref.Name != "hive."+schema+"."+name || ref.Path != "/lake/orders" || len(partitions) != 1 {
				t.Errorf("got %+v with %v and %v", ref, partitions, err)
			}
		}
	}

	m.databases[ownAccount+"/linked"]["TargetDatabase"].(object)["Region"] = "us-east-1"
	_, err := m.open("glue://").Tables(m.ctx, "linked")
	m.wantError(err, fault.ErrUnsupported, "the schema linked is a resource link into another region")
}

func TestLakeFormation(t *testing.T) {
	wider := object{"Table": object{"StorageDescriptor": object{"Columns": columns("id bigint", "salary int", "name string")}}}
	for _, c := range []struct {
		answer any
		kind   error
		words  string
	}{
		{answer: nil},
		{answer: &refusal{400, "AccessDeniedException", ""}},
		{&refusal{400, "PermissionTypeMismatchException", ""}, fault.ErrUnsupported, "Lake Formation has row or cell filters"},
		{wider, fault.ErrUnsupported, "Lake Formation hides some of its columns"},
		{&refusal{400, "GlueEncryptionException", ""}, fault.ErrStorage, "GlueEncryptionException"},
	} {
		m := newMock(t)
		m.addTable(ownAccount, "crm", "users")["IsRegisteredWithLakeFormation"] = true
		m.answerFirst(nil, c.answer)
		_, err := m.resolve(m.open("glue://"), "crm", "users")
		if err != nil || c.kind != nil {
			m.wantError(err, c.kind, c.words)
		}
		if sent := m.wantCalls("GetTable", "GetUnfilteredTableMetadata")[1]; sent.text("CatalogId") != ownAccount {
			t.Errorf("got %s", sent.body)
		}
	}
}
