package hivetable

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/table"
)

// hiveFormat is a format that we read, under the names that catalogs give it.
type hiveFormat struct {
	providers, serDes, inputFormats []string
	// byPosition are the parameters that have Hive or Athena match a file's columns by position, or else by name.
	byPosition []string
}

var formats = []hiveFormat{
	{
		providers:    []string{"orc", "org.apache.spark.sql.hive.orc", "org.apache.spark.sql.execution.datasources.orc"},
		serDes:       []string{"org.apache.hadoop.hive.ql.io.orc.OrcSerde"},
		inputFormats: []string{"org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"},
		byPosition:   []string{"orc.force.positional.evolution", "orc.column.index.access"},
	},
	{
		providers: []string{"parquet", "org.apache.spark.sql.parquet", "org.apache.spark.sql.execution.datasources.parquet"},
		serDes:    []string{"org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe", "parquet.hive.serde.ParquetHiveSerDe"},
		inputFormats: []string{
			"org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat", "parquet.hive.DeprecatedParquetInputFormat", "parquet.hive.MapredParquetInputFormat",
		},
		byPosition: []string{"parquet.column.index.access"},
	},
}

// checkFormat refuses the storage of a table, or of a partition of it, that we cannot read.
// The input format counts too: with Hudi's, or one of symbolic links, the files are not the rows.
func (t *Table) checkFormat(s Storage) error {
	if t.isOfSpark() {
		provider := strings.ToLower(t.Parameters[providerKey])
		if !slices.ContainsFunc(formats, func(f hiveFormat) bool { return slices.Contains(f.providers, provider) }) {
			return unsupported("its Spark data source %s is not supported", t.Parameters[providerKey])
		}
		return nil
	}
	at := slices.IndexFunc(formats, func(f hiveFormat) bool { return slices.Contains(f.serDes, s.SerDe) })
	switch {
	case s.SerDe == "":
		return unsupported("its catalog records no SerDe, so its format is not known")
	case at < 0:
		return unsupported("its SerDe %s is not supported, only those of ORC and Parquet", s.SerDe)
	case s.InputFormat != "" && !slices.Contains(formats[at].inputFormats, s.InputFormat):
		return unsupported("its input format %s is not supported", s.InputFormat)
	default:
		return nil
	}
}

func (t *Table) matching() table.Matching {
	if t.isOfSpark() {
		return table.ByName
	}
	matching := table.ByNameUnlessRenamed
	for _, f := range formats {
		if !slices.Contains(f.serDes, t.SerDe) {
			continue
		}
		for _, parameter := range f.byPosition {
			switch strings.ToLower(cmp.Or(t.Parameters[parameter], t.SerDeParameters[parameter])) {
			case "true":
				return table.ByPosition
			case "false":
				matching = table.ByName
			}
		}
	}
	return matching
}
