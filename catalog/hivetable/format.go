package hivetable

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// hiveFormat is a columnar format that we read, under the names that catalogs give it.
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

// dialectOf refuses the storage of a table, or of a partition of it, that we cannot read. The dialect is zero unless it is text.
func (t *Table) dialectOf(s Storage) (dialect format.Dialect, err error) {
	if t.isOfSpark() {
		dialect, err = t.dialectOfSource()
	} else {
		dialect, err = t.dialectOfSerDe(s)
	}
	if err == nil && dialect.Format != "" && t.isSet("transactional") {
		err = unsupported("it is transactional and has text files, which is not supported")
	}
	return dialect, err
}

func (t *Table) dialectOfSource() (none format.Dialect, err error) {
	provider := strings.ToLower(t.Parameters[providerKey])
	if source, isText := sparkTextSources[provider]; isText {
		return t.sparkDialect(source)
	}
	if !slices.ContainsFunc(formats, func(f hiveFormat) bool { return slices.Contains(f.providers, provider) }) {
		return none, unsupported("its Spark data source %s is not supported", t.Parameters[providerKey])
	}
	return none, nil
}

// dialectOfSerDe checks the input format too: with Hudi's, or one of symbolic links, the files are not the rows.
func (t *Table) dialectOfSerDe(s Storage) (none format.Dialect, err error) {
	isText, inputFormats := textSerDes[s.SerDe] != nil, []string{textInputFormat}
	at := slices.IndexFunc(formats, func(f hiveFormat) bool { return slices.Contains(f.serDes, s.SerDe) })
	if at >= 0 {
		inputFormats = formats[at].inputFormats
	}
	switch {
	case s.SerDe == "":
		return none, unsupported("its catalog records no SerDe, so its format is not known")
	case at < 0 && !isText:
		return none, unsupported("its SerDe %s is not supported, only those of ORC, Parquet, delimited text, CSV and JSON", s.SerDe)
	case s.InputFormat != "" && !slices.Contains(inputFormats, s.InputFormat):
		return none, unsupported("its input format %s is not supported", s.InputFormat)
	case isText:
		return t.serDeDialect(s)
	default:
		return none, nil
	}
}

// checkTextColumns refuses the columns that a table with some dialect cannot have.
func (t *Table) checkTextColumns(d *table.Declaration, dialect format.Dialect) error {
	const corruptRecord = "_corrupt_record"
	if dialect.SerDe.Name == format.SparkCSV && types.FindField(d.Columns, corruptRecord) >= 0 {
		return unsupported("Spark puts malformed rows into its column %s, which is not supported", corruptRecord)
	}
	if dialect.SerDe.Name == format.SparkText && len(d.Columns) != 1 {
		return unsupported("it has %d columns, but Spark's data source text has one", len(d.Columns))
	}
	if dialect.Format != format.Delimited || t.hasSparkSchema() {
		return nil
	}
	for i, column := range d.Columns {
		if t.Columns[i].Name != column.Name {
			return unsupported("its partition key %q is among its columns too, so their places in a line are not known", t.Columns[i].Name)
		}
	}
	return nil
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
