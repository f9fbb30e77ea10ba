package metastoretest

import (
	"fmt"
	"strings"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/table"
)

type records struct {
	schemas      map[string]map[string]*record
	transactions table.ValidIDs
}

type record struct {
	hivetable.Table
	partitions map[string]hivetable.Partition
	writes     table.ValidIDs
}

// ORC returns the record of an external table. A column is a name and a type, as in "id bigint".
func ORC(schema, name, location string, columns []string, keys ...string) hivetable.Table {
	storage := hivetable.Storage{
		Location:    location,
		InputFormat: "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
		SerDe:       "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
		Columns:     parseColumns(columns),
	}
	return hivetable.Table{Schema: schema, Name: name, Type: "EXTERNAL_TABLE", Parameters: map[string]string{}, Keys: parseColumns(keys), Storage: storage}
}

// Text returns the record of an external table that is STORED AS TEXTFILE.
func Text(schema, name, location string, columns []string, keys ...string) hivetable.Table {
	t := ORC(schema, name, location, columns, keys...)
	t.InputFormat, t.SerDe = "org.apache.hadoop.mapred.TextInputFormat", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
	t.SerDeParameters = map[string]string{"serialization.format": "1"}
	return t
}

func parseColumns(texts []string) (columns []hivetable.Column) {
	for _, text := range texts {
		name, hiveType, _ := strings.Cut(text, " ")
		columns = append(columns, hivetable.Column{Name: name, Type: hiveType})
	}
	return columns
}

// AddSchema adds one, unless it is there.
func (s *Server) AddSchema(name string) {
	defer s.lock()()
	s.schema(name)
}

func (s *Server) schema(name string) map[string]*record {
	if s.schemas[name] == nil {
		s.schemas[name] = map[string]*record{}
	}
	return s.schemas[name]
}

// AddTable adds a table without partitions, and its schema. It replaces one with the same name.
func (s *Server) AddTable(t hivetable.Table) {
	defer s.lock()()
	s.schema(t.Schema)[t.Name] = &record{Table: t, partitions: map[string]hivetable.Partition{}}
}

// DropTable drops one.
func (s *Server) DropTable(schema, name string) {
	defer s.lock()()
	delete(s.schemas[schema], name)
}

// RenameTable keeps the table's location.
func (s *Server) RenameTable(schema, name, newSchema, newName string) {
	defer s.lock()()
	renamed := s.schemas[schema][name]
	delete(s.schemas[schema], name)
	renamed.Schema, renamed.Name = newSchema, newName
	s.schema(newSchema)[newName] = renamed
}

// AddPartition adds one in the table's format. With no location, it is in the usual folder below the table's.
func (s *Server) AddPartition(schema, name, location string, values ...string) {
	defer s.lock()()
	r := s.schemas[schema][name]
	partition := hivetable.Partition{Values: values, Storage: r.Storage}
	partition.Location = location
	if location == "" {
		partition.Location = r.Location + "/" + r.partitionName(values)
	}
	r.partitions[r.partitionName(values)] = partition
}

// PutPartition adds one with a format of its own.
func (s *Server) PutPartition(schema, name string, partition hivetable.Partition) {
	defer s.lock()()
	r := s.schemas[schema][name]
	r.partitions[r.partitionName(partition.Values)] = partition
}

// DropPartition drops one.
func (s *Server) DropPartition(schema, name string, values ...string) {
	defer s.lock()()
	r := s.schemas[schema][name]
	delete(r.partitions, r.partitionName(values))
}

// SetValidWrites sets the writes of a table, and the transactions of the whole metastore.
func (s *Server) SetValidWrites(schema, name string, valid table.ValidWrites) {
	defer s.lock()()
	s.schemas[schema][name].writes = valid.Writes
	s.transactions = valid.Transactions
}

func (r *record) partitionName(values []string) string {
	pairs := make([]string, len(values))
	for i, value := range values {
		pairs[i] = escape(r.Keys[i].Name) + "=" + escape(value)
	}
	return strings.Join(pairs, "/")
}

func escape(text string) string {
	var escaped []byte
	for _, c := range []byte(text) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			escaped = fmt.Appendf(escaped, "%%%02X", c)
		} else {
			escaped = append(escaped, c)
		}
	}
	return string(escaped)
}
