package metastoretest

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/wire"
	"github.com/minisql/minisql/internal/table"
)

// method is one of ThriftHiveMetastore's.
type method struct {
	since, until Version
	// metaException is its number among the method's exceptions, or 0 if that is not declared.
	metaException int16
	run           func(s *Server, arguments wire.Struct) (reply wire.Struct)
}

var methods = map[string]method{
	"set_ugi":                       {Hive21, Hive4, 1, (*Server).setUGI},
	"get_all_databases":             {Hive21, Hive4, 1, (*Server).getAllDatabases},
	"get_all_tables":                {Hive21, Hive4, 1, (*Server).getAllTables},
	"get_table":                     {Hive21, Hive3, 1, (*Server).getTable},
	"get_table_req":                 {Hive2, Hive4, 1, withRequest((*Server).getTable)},
	"get_table_objects_by_name":     {Hive21, Hive3, 0, (*Server).getTables},
	"get_table_objects_by_name_req": {Hive2, Hive4, 1, withRequest((*Server).getTables)},
	"get_partition_names":           {Hive21, Hive4, 2, (*Server).getPartitionNames},
	"get_partition":                 {Hive21, Hive4, 1, (*Server).getPartition},
	"get_partitions_by_names":       {Hive21, Hive4, 1, (*Server).getPartitionsByNames},
	"get_partitions_by_filter":      {Hive21, Hive4, 1, filtered((*Server).partitionsNamed)},
	"get_num_partitions_by_filter":  {Hive21, Hive4, 1, filtered(countOf)},
	"get_open_txns":                 {Hive21, Hive4, 0, (*Server).getOpenTransactions},
	"get_valid_write_ids":           {Hive3, Hive4, 2, withRequest((*Server).getValidWriteIDs)},
}

func (s *Server) answer(name string, arguments wire.Struct) (thrift.TMessageType, wire.Struct) {
	defer s.lock()()
	m := methods[name]
	if name == "get_partition_names" && s.version < Hive3 {
		m.metaException = 1
	}
	switch {
	case s.version < m.since || s.version > m.until:
		return thrift.EXCEPTION, wire.Struct{1: "Invalid method name: '" + name + "'", 2: int32(thrift.UNKNOWN_METHOD)}
	case s.refusal == "":
		return thrift.REPLY, m.run(s, arguments)
	case m.metaException == 0:
		return thrift.EXCEPTION, wire.Struct{1: "Internal error processing " + name, 2: int32(thrift.INTERNAL_ERROR)}
	default:
		return thrift.REPLY, exception(m.metaException, s.refusal)
	}
}

func result(value any) wire.Struct { return wire.Struct{0: value} }

func exception(number int16, message string) wire.Struct {
	return wire.Struct{number: wire.Struct{1: message}}
}

// withRequest makes the method that has its arguments in one struct, and its result in another.
func withRequest(run func(*Server, wire.Struct) wire.Struct) func(*Server, wire.Struct) wire.Struct {
	return func(s *Server, arguments wire.Struct) wire.Struct {
		reply := run(s, wire.Get[wire.Struct](arguments, 1))
		if value, isResult := reply[0]; isResult {
			return result(wire.Struct{1: value})
		}
		return reply
	}
}

func normalize(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// tablesIn returns those of the schema that is the first argument.
func (s *Server) tablesIn(arguments wire.Struct) map[string]*record {
	name := wire.Get[string](arguments, 1)
	if s.version >= Hive3 {
		name = strings.TrimPrefix(name, "@hive#")
	}
	return s.schemas[normalize(name)]
}

// find returns the table that the first two arguments name, or nil.
func (s *Server) find(arguments wire.Struct) *record {
	return s.tablesIn(arguments)[normalize(wire.Get[string](arguments, 2))]
}

func (s *Server) setUGI(arguments wire.Struct) wire.Struct {
	s.users = append(s.users, wire.Get[string](arguments, 1))
	return result([]string{wire.Get[string](arguments, 1)})
}

func (s *Server) getAllDatabases(wire.Struct) wire.Struct {
	return result(slices.Collect(maps.Keys(s.schemas)))
}

func (s *Server) getAllTables(arguments wire.Struct) wire.Struct {
	return result(slices.Collect(maps.Keys(s.tablesIn(arguments))))
}

const lacksCapability = "Your client does not appear to support insert-only tables"

// isHidden is true of an insert-only table, unless the client says that it knows those.
func (s *Server) isHidden(r *record, arguments wire.Struct) bool {
	const insertOnlyTables = 2
	capabilities := wire.Get[[]int32](wire.Get[wire.Struct](arguments, 3), 1)
	return s.version >= Hive3 && r.Parameters["transactional_properties"] == "insert_only" && !slices.Contains(capabilities, insertOnlyTables)
}

func (s *Server) getTable(arguments wire.Struct) wire.Struct {
	switch r := s.find(arguments); {
	case r == nil:
		return exception(2, "table not found")
	case s.isHidden(r, arguments):
		return exception(1, lacksCapability)
	default:
		return result(r.encode())
	}
}

func (s *Server) getTables(arguments wire.Struct) wire.Struct {
	var tables []wire.Struct
	for _, name := range wire.Get[[]string](arguments, 2) {
		switch r := s.tablesIn(arguments)[normalize(name)]; {
		case r == nil:
		case s.isHidden(r, arguments):
			return exception(1, lacksCapability)
		default:
			tables = append(tables, r.encode())
		}
	}
	return result(tables)
}

func (s *Server) getPartitionNames(arguments wire.Struct) wire.Struct {
	r := s.find(arguments)
	if r == nil {
		return result([]string{})
	}
	return result(atMost(slices.Sorted(maps.Keys(r.partitions)), arguments[3]))
}

func atMost(names []string, maxParts any) []string {
	most, isSet := maxParts.(int16)
	if !isSet || most < 0 {
		return names
	}
	return names[:min(len(names), int(most))]
}

func (s *Server) getPartition(arguments wire.Struct) wire.Struct {
	r := s.find(arguments)
	if r == nil {
		return exception(2, "table not found")
	}
	for name, partition := range r.partitions {
		if slices.Equal(partition.Values, wire.Get[[]string](arguments, 3)) {
			return result(wire.Get[[]wire.Struct](s.partitionsNamed(r, []string{name}), 0)[0])
		}
	}
	return exception(2, "partition not found")
}

func (s *Server) getPartitionsByNames(arguments wire.Struct) wire.Struct {
	r, names := s.find(arguments), wire.Get[[]string](arguments, 3)
	if r == nil {
		return exception(2, "table not found")
	}
	return s.partitionsNamed(r, names)
}

// filtered makes a method that answers from the names of the partitions that match a filter.
func filtered(answer func(s *Server, r *record, names []string) wire.Struct) func(*Server, wire.Struct) wire.Struct {
	return func(s *Server, arguments wire.Struct) wire.Struct {
		r := s.find(arguments)
		if r == nil {
			return exception(2, "table not found")
		}
		matches, err := parseFilter(wire.Get[string](arguments, 3), r.Keys, s.usesJDO)
		if err != nil {
			return exception(1, err.Error())
		}
		var names []string
		for name, partition := range r.partitions {
			if matches(partition.Values) {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return answer(s, r, atMost(names, arguments[4]))
	}
}

func countOf(_ *Server, _ *record, names []string) wire.Struct { return result(int32(len(names))) }

func (s *Server) partitionsNamed(r *record, names []string) wire.Struct {
	if s.partitionLimit > 0 && len(names) > s.partitionLimit {
		return exception(1, fmt.Sprintf("%d partitions exceed the limit of %d in 'metastore.limit.partition.request'", len(names), s.partitionLimit))
	}
	var partitions []wire.Struct
	for _, name := range names {
		if p, exists := r.partitions[name]; exists {
			partitions = append(partitions, wire.Struct{1: p.Values, 2: r.Schema, 3: r.Name, 4: int32(0), 6: encodeStorage(p.Storage), 7: map[string]string{}})
		}
	}
	return result(partitions)
}

func (s *Server) getOpenTransactions(wire.Struct) wire.Struct {
	uncommitted, abortedBits := encodeIDs(s.transactions)
	return result(wire.Struct{1: s.transactions.HighWatermark, 2: uncommitted, 4: abortedBits})
}

func (s *Server) getValidWriteIDs(request wire.Struct) wire.Struct {
	withCommas := func(ids []int64) string {
		return strings.NewReplacer("[", "", "]", "", " ", ",").Replace(fmt.Sprint(ids))
	}
	open, aborted := s.transactions.Open, s.transactions.Aborted
	firstOpen := slices.Min(slices.Concat(open, []int64{math.MaxInt64}))
	current := fmt.Sprintf("%d:%d:%s:%s", s.transactions.HighWatermark, firstOpen, withCommas(open), withCommas(aborted))
	if sent := wire.Get[string](request, 2); sent != current {
		return exception(2, fmt.Sprintf("the mock knows the writes as of %q, and not as of %q", current, sent))
	}
	var tables []wire.Struct
	for _, fullName := range wire.Get[[]string](request, 1) {
		var writes table.ValidIDs
		schema, name, _ := strings.Cut(fullName, ".")
		if r := s.schemas[schema][name]; r != nil {
			writes = r.writes
		}
		uncommitted, abortedBits := encodeIDs(writes)
		tables = append(tables, wire.Struct{1: fullName, 2: writes.HighWatermark, 3: uncommitted, 5: abortedBits})
	}
	return result(tables)
}

func encodeIDs(ids table.ValidIDs) (uncommitted []int64, abortedBits string) {
	uncommitted = slices.Sorted(slices.Values(slices.Concat(ids.Open, ids.Aborted)))
	bits := make([]byte, len(uncommitted)/8+1)
	for i, id := range uncommitted {
		if slices.Contains(ids.Aborted, id) {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return uncommitted, strings.TrimRight(string(bits), "\x00")
}

func (r *record) encode() wire.Struct {
	return wire.Struct{1: r.Name, 2: r.Schema, 3: "hive", 4: int32(0), 7: encodeStorage(r.Storage), 8: encodeColumns(r.Keys), 9: r.Parameters, 12: r.Type}
}

func encodeStorage(s hivetable.Storage) wire.Struct {
	serDe := wire.Struct{2: s.SerDe, 3: s.SerDeParameters}
	return wire.Struct{1: encodeColumns(s.Columns), 2: s.Location, 3: s.InputFormat, 5: false, 6: int32(-1), 7: serDe, 12: s.InSubfolders}
}

func encodeColumns(columns []hivetable.Column) (fields []wire.Struct) {
	for _, column := range columns {
		fields = append(fields, wire.Struct{1: column.Name, 2: column.Type})
	}
	return fields
}
