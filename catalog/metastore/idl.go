package metastore

import (
	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/wire"
)

// This file has all that we use of Hive's hive_metastore.thrift. The numbers are those of its fields.

// request is a call of one method.
type request struct {
	method    string
	arguments wire.Struct
	// wanted is the part of the result that is read.
	wanted wire.Shape
	// isWrapped says that the result is the first field of a struct.
	isWrapped bool
	// notFound is the exception that says that a name is unknown, or 0.
	notFound int16
}

func setUGI(user string) request {
	return request{method: "set_ugi", arguments: wire.Struct{1: user, 2: []string{}}}
}

func getAllDatabases() request { return request{method: "get_all_databases"} }

// getAllTables takes a name, where get_tables takes a pattern too.
func getAllTables(schema string) request {
	return request{method: "get_all_tables", arguments: wire.Struct{1: schema}}
}

// clientCapabilities has INSERT_ONLY_TABLES, without which Hive 3 refuses to show such a table.
// We send no processor capabilities: only for a client that does will the server rewrite a record.
func clientCapabilities() wire.Struct { return wire.Struct{1: []int32{2}} }

// getTable has the form that Hive 2.3 added, and the one that Hive 4 dropped. So has getTables.
func getTable(schema, name string) []request {
	return []request{
		{method: "get_table_req", arguments: wire.Struct{1: wire.Struct{1: schema, 2: name, 3: clientCapabilities()}}, isWrapped: true, notFound: 2},
		{method: "get_table", arguments: wire.Struct{1: schema, 2: name}, notFound: 2},
	}
}

func getTables(schema string, names []string) []request {
	return []request{
		{method: "get_table_objects_by_name_req", arguments: wire.Struct{1: wire.Struct{1: schema, 2: names, 3: clientCapabilities()}}, isWrapped: true, notFound: 3},
		{method: "get_table_objects_by_name", arguments: wire.Struct{1: schema, 2: names}},
	}
}

const noCap = int16(-1)

// getPartitionNames has no notFound: the number that means it since Hive 3 means any failure in Hive 2.
func getPartitionNames(t *hivetable.Table) request {
	return request{method: "get_partition_names", arguments: wire.Struct{1: t.Schema, 2: t.Name, 3: noCap}}
}

func countPartitionsByFilter(t *hivetable.Table, filter string) request {
	return request{method: "get_num_partitions_by_filter", arguments: wire.Struct{1: t.Schema, 2: t.Name, 3: filter}, notFound: 2}
}

func getPartitionsByFilter(t *hivetable.Table, filter string) request {
	return request{method: "get_partitions_by_filter", arguments: wire.Struct{1: t.Schema, 2: t.Name, 3: filter, 4: noCap}, wanted: partitionShape(), notFound: 2}
}

func getPartition(t *hivetable.Table, values []string) request {
	return request{method: "get_partition", arguments: wire.Struct{1: t.Schema, 2: t.Name, 3: values}, wanted: partitionShape(), notFound: 2}
}

func getPartitionsByNames(t *hivetable.Table, names []string) request {
	return request{method: "get_partitions_by_names", arguments: wire.Struct{1: t.Schema, 2: t.Name, 3: names}, wanted: partitionShape(), notFound: 2}
}

func getOpenTransactions() request { return request{method: "get_open_txns"} }

func getValidWriteIDs(t *hivetable.Table, transactions string) request {
	return request{method: "get_valid_write_ids", arguments: wire.Struct{1: wire.Struct{1: []string{fullName(t)}, 2: transactions}}, isWrapped: true}
}

func fullName(t *hivetable.Table) string { return t.Schema + "." + t.Name }

func tableOf(record wire.Struct) *hivetable.Table {
	return &hivetable.Table{
		Name:       wire.Get[string](record, 1),
		Schema:     wire.Get[string](record, 2),
		Storage:    storageOf(wire.Get[wire.Struct](record, 7)),
		Keys:       columnsOf(wire.Get[[]wire.Struct](record, 8)),
		Parameters: wire.Get[map[string]string](record, 9),
		Type:       wire.Get[string](record, 12),
	}
}

// partitionShape leaves out the columns, which are most of a record.
func partitionShape() wire.Shape { return wire.Shape{1: nil, 6: {2: nil, 3: nil, 7: nil, 12: nil}} }

func partitionOf(record wire.Struct) hivetable.Partition {
	return hivetable.Partition{Values: wire.Get[[]string](record, 1), Storage: storageOf(wire.Get[wire.Struct](record, 6))}
}

func storageOf(descriptor wire.Struct) hivetable.Storage {
	serDe := wire.Get[wire.Struct](descriptor, 7)
	return hivetable.Storage{
		Columns:         columnsOf(wire.Get[[]wire.Struct](descriptor, 1)),
		Location:        wire.Get[string](descriptor, 2),
		InputFormat:     wire.Get[string](descriptor, 3),
		SerDe:           wire.Get[string](serDe, 2),
		SerDeParameters: wire.Get[map[string]string](serDe, 3),
		InSubfolders:    wire.Get[bool](descriptor, 12),
	}
}

func columnsOf(fields []wire.Struct) (columns []hivetable.Column) {
	for _, field := range fields {
		columns = append(columns, hivetable.Column{Name: wire.Get[string](field, 1), Type: wire.Get[string](field, 2)})
	}
	return columns
}

// idFields say where a struct has its high watermark, the IDs below that are not committed, and a bit for each that is aborted.
type idFields struct{ highWatermark, uncommitted, abortedBits int16 }

var (
	ofOpenTransactions = idFields{1, 2, 4}
	ofValidWriteIDs    = idFields{2, 3, 5}
)
