package hivetable

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// The parameters that say what a table is.
const (
	tableTypeKey = "table_type"
	providerKey  = "spark.sql.sources.provider"
	handlerKey   = "storage_handler"
)

// Ref returns the table that a record describes. If that cannot be read, its Registration says why.
func (t *Table) Ref(fetcher Fetcher) table.Ref {
	ref := table.Ref{SchemaName: t.Schema, TableName: t.Name, Registered: new(table.Registration)}
	if err := t.describe(&ref, fetcher); err != nil {
		ref.Registered = &table.Registration{Refusal: err}
	}
	if ref.Registered.Refusal != nil && t.hasOwnColumns() {
		ref.Declared, _ = t.declaration() // for DESCRIBE, which is refused too if there is none
	}
	return ref
}

func (t *Table) describe(ref *table.Ref, fetcher Fetcher) (err error) {
	if strings.HasSuffix(t.Type, "_VIEW") || t.isSet("presto_view") {
		return table.ErrView
	}
	ref.Registered.IsManaged = t.Type == "MANAGED_TABLE" || t.isSet("TRANSLATED_TO_EXTERNAL")
	if t.is(tableTypeKey, "iceberg") {
		return t.describeIceberg(ref)
	}
	// Spark leaves a placeholder as the location of a table that Hive could not read.
	location := t.Location
	if t.Parameters[providerKey] != "" {
		location = cmp.Or(t.option("path"), location)
	}
	ref.Path, err = storage.ResolveRecorded(location)
	switch {
	case t.is(tableTypeKey, "delta") || t.is(providerKey, "delta") || strings.HasPrefix(t.Parameters[handlerKey], "io.delta."):
		ref.Registered.Kind = "Delta"
		return err
	case t.Parameters[handlerKey] != "":
		return unsupported("its storage handler %s is not supported", t.Parameters[handlerKey])
	case t.is(tableTypeKey, "paimon") || t.is(tableTypeKey, "hudi") || t.is(tableTypeKey, "lance"):
		return unsupported("its table type %s is not supported", t.Parameters[tableTypeKey])
	}
	dialect, refusal := t.dialectOf(t.Storage)
	if err := cmp.Or(refusal, err); err != nil {
		return err
	}
	return t.describeHive(ref, dialect, fetcher)
}

// hasOwnColumns is false if the record's columns may be a placeholder, or out of date.
func (t *Table) hasOwnColumns() bool {
	return !t.isSet("presto_view") && t.Parameters[tableTypeKey] == "" && (!t.isOfSpark() || t.hasSparkSchema())
}

func (t *Table) is(key, value string) bool { return strings.EqualFold(t.Parameters[key], value) }

func (t *Table) isSet(key string) bool { return t.is(key, "true") }

func (t *Table) describeIceberg(ref *table.Ref) (err error) {
	location := t.Parameters["metadata_location"]
	if location == "" {
		return fault.New(fault.ErrCorrupt, "it is an Iceberg table, but its catalog records no metadata_location")
	}
	ref.Registered.Kind = "Iceberg"
	ref.Registered.IsManaged = false
	ref.Registered.MetadataFile, err = storage.ResolveRecorded(location)
	if err != nil {
		return err
	}
	// The metadata file decides where the table is. This only finds it again for its indexes, and Trino may record no location.
	recorded, _ := storage.ResolveRecorded(t.Location)
	ref.Path = cmp.Or(recorded, storage.Parent(storage.Parent(ref.Registered.MetadataFile)))
	return nil
}

func (t *Table) describeHive(ref *table.Ref, dialect format.Dialect, fetcher Fetcher) (err error) {
	if t.isSet("projection.enabled") && len(t.Keys) > 0 {
		return unsupported("it uses Athena's partition projection, which is not supported; query its folder as '%s'", ref.Path)
	}
	ref.Declared, err = t.declaration()
	if err == nil && t.isOfSpark() {
		err = t.checkSparkFiles(ref.Path)
	}
	if err == nil {
		err = t.checkTextColumns(ref.Declared, dialect)
	}
	if err != nil {
		return err
	}
	declared := ref.Declared
	declared.Dialect = dialect
	ref.Registered.InSubfolders = t.InSubfolders || strings.EqualFold(t.option("recursiveFileLookup"), "true")
	if t.isSet("transactional") {
		ref.Registered.ValidWrites = t.validWritesOnce(fetcher)
		ref.Registered.LatestWrites = func(ctx context.Context) (*table.ValidWrites, error) { return fetcher.ValidWrites(ctx, t) }
	}
	if len(ref.Declared.Keys) > 0 && !t.leavesPartitionsToFolders() {
		ref.Registered.Partitions = func(ctx context.Context, query table.PartitionQuery) ([]table.RegisteredPartition, error) {
			return t.partitions(ctx, fetcher, declared, query)
		}
	}
	return nil
}

// validWritesOnce gives all listings of one Ref the same writes.
func (t *Table) validWritesOnce(fetcher Fetcher) func(context.Context) (*table.ValidWrites, error) {
	var valid *table.ValidWrites
	return func(ctx context.Context) (_ *table.ValidWrites, err error) {
		if valid == nil {
			valid, err = fetcher.ValidWrites(ctx, t)
		}
		return valid, err
	}
}

func (t *Table) partitions(ctx context.Context, fetcher Fetcher, declared *table.Declaration, query table.PartitionQuery) ([]table.RegisteredPartition, error) {
	records, err := fetcher.Partitions(ctx, t, query)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, fault.New(fault.ErrChanged, "the table %s.%s was dropped or renamed while its partitions were listed", t.Schema, t.Name)
	}
	partitions := make([]table.RegisteredPartition, len(records))
	for i, record := range records {
		partitions[i] = t.partition(record, declared)
	}
	return partitions, err
}

func (t *Table) partition(record Partition, declared *table.Declaration) table.RegisteredPartition {
	path, err := storage.ResolveRecorded(record.Location)
	partition := table.RegisteredPartition{Values: record.Values, Path: path, Refusal: err}
	if t.hasFormatOf(record.Storage) {
		return partition
	}
	dialect, refusal := t.dialectOf(record.Storage)
	partition.Dialect, partition.Refusal = &dialect, cmp.Or(refusal, t.checkTextColumns(declared, dialect), err)
	return partition
}

// hasFormatOf is true of most partitions, whose formats then need no check of their own.
func (t *Table) hasFormatOf(s Storage) bool {
	return t.isOfSpark() || s.SerDe == t.SerDe && s.InputFormat == t.InputFormat && maps.Equal(s.SerDeParameters, t.SerDeParameters)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format, args...)
}
