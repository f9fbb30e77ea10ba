package hivetable

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

func TestTypes(t *testing.T) {
	for text, want := range map[string]string{
		"BIGINT":                         "bigint",
		"decimal":                        "decimal(10,0)",
		"decimal( 9 , 2 )":               "decimal(9,2)",
		"varchar(12)":                    "varchar(12)",
		"timestamp with local time zone": "timestamp with time zone",
		"map<string, array<decimal(5)>>": "map(varchar, array(decimal(5,0)))",
		"struct<a b:int,`c:,`:struct<>>": "row(a b integer, c:, row())",
		"array<geometry>":                "array(unknown)",
	} {
		if got, err := parseType(text); err != nil || got.String() != want {
			t.Errorf("%s: got %v and %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "array<", "array<int", "map<int>", "struct<a>", "int>", "decimal(50)", "char(0)", "decimal(3", strings.Repeat("array<", 1e6)} {
		if got, err := parseType(text); err == nil {
			t.Errorf("%.20s: got %v", text, got)
		}
	}
}

func parquetTable(parameters map[string]string) *Table {
	return &Table{Parameters: parameters, Keys: []Column{{"day", "date"}}, Storage: Storage{
		Location: "file:/lake/a%20b", Columns: []Column{{"id", "bigint"}, {"DAY", "string"}},
		SerDe: "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
	}}
}

func columnsText(fields []types.Field) string {
	return (&types.Type{Kind: types.Struct, Fields: fields}).String()
}

func TestHiveTable(t *testing.T) {
	ref := parquetTable(nil).Ref(nil)
	got := fmt.Sprint(ref.Path, " ", columnsText(ref.Declared.Columns), " ", columnsText(ref.Declared.Keys))
	if got != "/lake/a%20b row(id bigint) row(day date)" || ref.Registered.Partitions == nil || ref.Registered.ValidWrites != nil {
		t.Errorf("got %s with %+v", got, ref.Registered)
	}
}

func TestSparkTableBehindAPlaceholder(t *testing.T) {
	record := &Table{
		Parameters: map[string]string{
			providerKey:                   "PARQUET",
			sparkSchemaKey + ".part.0":    `{"type":"struct","fields":[{"name":"Id","type":"long"},{"name":"tags","type":{"type":"map","key`,
			sparkSchemaKey + ".part.1":    `Type":"string","valueType":{"type":"array","elementType":"decimal(9,2)"}}},`,
			sparkSchemaKey + ".part.2":    `{"name":"code","type":"string","metadata":{"__CHAR_VARCHAR_TYPE_STRING":"char(4)"}},{"name":"Day","type":"date"}]}`,
			sparkSchemaKey + ".partCol.0": "Day",
		},
		Storage: Storage{
			Location: "file:/lake/t-__PLACEHOLDER__", SerDeParameters: map[string]string{"path": "/data/t"},
			Columns: []Column{{"col", "array<string>"}}, SerDe: "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
		},
	}
	ref := record.Ref(nil)
	got := fmt.Sprint(ref.Path, " ", columnsText(ref.Declared.Columns), " ", columnsText(ref.Declared.Keys))
	if got != "/data/t row(Id bigint, tags map(varchar, array(decimal(9,2))), code char(4)) row(Day date)" || ref.Registered.Partitions != nil {
		t.Errorf("got %s with %+v", got, ref.Registered)
	}
	record.Parameters["spark.sql.partitionProvider"] = "catalog"
	if record.Ref(nil).Registered.Partitions == nil {
		t.Error("the catalog is not asked for partitions")
	}
}

func TestKinds(t *testing.T) {
	iceberg := parquetTable(map[string]string{tableTypeKey: "ICEBERG", "metadata_location": "file:///t/metadata/1.metadata.json"}).Ref(nil)
	if r := iceberg.Registered; r.Kind != "Iceberg" || r.MetadataFile != "/t/metadata/1.metadata.json" || iceberg.Declared != nil {
		t.Errorf("got %+v", r)
	}
	withoutLocation := Table{Parameters: map[string]string{tableTypeKey: "iceberg", "metadata_location": "/t/metadata/1.metadata.json"}}
	if path := withoutLocation.Ref(nil).Path; path != "/t" {
		t.Errorf("got the path %q", path)
	}
	for _, parameters := range []map[string]string{{tableTypeKey: "DELTA"}, {providerKey: "delta"}, {handlerKey: "io.delta.hive.DeltaStorageHandler"}} {
		if ref := parquetTable(parameters).Ref(nil); ref.Registered.Kind != "Delta" || ref.Declared != nil {
			t.Errorf("%v: got %+v", parameters, ref.Registered)
		}
	}
}

func TestRefusals(t *testing.T) {
	for words, change := range map[string]func(*Table){
		"view":                     func(r *Table) { r.Type = "MATERIALIZED_VIEW" },
		"HoodieParquetInputFormat": func(r *Table) { r.InputFormat = "org.apache.hudi.hadoop.HoodieParquetInputFormat" },
		"SymlinkTextInputFormat":   func(r *Table) { r.InputFormat = "org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat" },
		"PaimonStorageHandler":     func(r *Table) { r.Parameters[handlerKey] = "org.apache.paimon.hive.PaimonStorageHandler" },
		"data source hudi":         func(r *Table) { r.Parameters[providerKey] = "hudi" },
		"table type PAIMON":        func(r *Table) { r.Parameters[tableTypeKey] = "PAIMON" },
		"partition projection":     func(r *Table) { r.Parameters["projection.enabled"] = "TRUE" },
		"option pathGlobFilter": func(r *Table) {
			r.Parameters[providerKey], r.SerDeParameters = "orc", map[string]string{"pathglobfilter": "*.orc"}
		},
		"as a glob":  func(r *Table) { r.Parameters[providerKey], r.Location = "orc", "/lake/*" },
		"no SerDe":   func(r *Table) { r.SerDe = "" },
		"no columns": func(r *Table) { r.Columns = nil },
		"absolute":   func(r *Table) { r.Location = "lake/t" },
		"viewfs://":  func(r *Table) { r.Location = "viewfs://cluster/t" },
		`key "day"`:  func(r *Table) { r.Keys[0].Type = "array<int>" },
	} {
		record := parquetTable(map[string]string{})
		change(record)
		if err := record.Ref(nil).Registered.Refusal; !errors.Is(err, fault.ErrUnsupported) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %s", err, words)
		}
	}
}
