package parse

import "github.com/minisql/minisql/internal/data/types"

// Statement is one of the types that have its method.
type Statement interface{ isStatement() }

func (*Select) isStatement()        {}
func (*Explain) isStatement()       {}
func (*Show) isStatement()          {}
func (*ShowSplits) isStatement()    {}
func (*Use) isStatement()           {}
func (*SetSession) isStatement()    {}
func (*CreateIndex) isStatement()   {}
func (*UpdateIndex) isStatement()   {}
func (*UpdateIndexes) isStatement() {}
func (*CheckIndexes) isStatement()  {}
func (*CreateIndexes) isStatement() {}
func (*Find) isStatement()          {}
func (*DropIndex) isStatement()     {}
func (*RenameIndex) isStatement()   {}
func (*ShowIndex) isStatement()     {}
func (*ShowShards) isStatement()    {}
func (*BuildShard) isStatement()    {}
func (*CreateTable) isStatement()   {}
func (*DropTable) isStatement()     {}
func (*CreateView) isStatement()    {}

// Explain is EXPLAIN, EXPLAIN ANALYZE or EXPLAIN (FORMAT JSON).
type Explain struct {
	Query         *Select
	Analyze, JSON bool
}

// Subject is what SHOW lists.
type Subject uint8

// The subjects of SHOW.
const (
	Catalogs Subject = iota
	Schemas
	Tables
	Columns
	Partitions
	Functions
	Session
	CreateStatement
)

// Show is SHOW or DESCRIBE. From is the table or, for Tables, the optional schema.
type Show struct {
	Subject Subject
	From    *Table
	Like    *Name
}

// ShowSplits is SHOW SPLITS FOR.
type ShowSplits struct{ Query *Select }

// Use is USE.
type Use struct{ Schema Path }

// Property is a key with its value, which was quoted or bare.
type Property struct{ Key, Value Name }

// SetSession is SET SESSION or, with Reset, RESET SESSION.
type SetSession struct {
	Property
	Reset bool
}

// Condition is the key or the WHERE of an index statement.
type Condition struct {
	Expr *Expr
	Text string // with parameters written out, so that it can be stored
}

// CreateTable is CREATE TABLE. Format, Header and Separator may be nil.
type CreateTable struct {
	Name             Path
	IfNotExists      bool
	Columns          []ColumnDefinition
	Location, Format *Name
	Header           *bool
	Separator        *Name
	Keys             []Name
}

// ColumnDefinition is a column of a CreateTable.
type ColumnDefinition struct {
	Name Name
	Type *types.Type
}

// DropTable is DROP TABLE or DROP VIEW.
type DropTable struct {
	Name             Path
	IfExists, IsView bool
}

// CreateIndex is CREATE INDEX.
type CreateIndex struct {
	Name        Name
	IfNotExists bool
	Table       Table
	Kind        Name // the word after USING
	Key         *Condition
	Properties  []Property
	Where       *Condition
}

// IndexName names an index that should exist.
type IndexName struct {
	Name
	IfExists bool
}

// UpdateIndex is UPDATE INDEX.
type UpdateIndex struct{ IndexName }

// UpdateIndexes is UPDATE INDEXES. Table may be nil.
type UpdateIndexes struct{ Table *Table }

// CheckIndexes is CHECK INDEXES. Table may be nil.
type CheckIndexes struct{ Table *Table }

// CreateIndexes is CREATE INDEXES. Schema may be nil.
type CreateIndexes struct {
	Kind   Name
	Schema Path
}

// Find is FIND.
type Find struct {
	// Values, if set, stands in place of Value.
	Value  Literal
	Values *Select
	// In is a schema or a table, and Files the path after IN FILES. At most one is set.
	In    *Table
	Files *Name
}

// DropIndex is DROP INDEX.
type DropIndex struct {
	IndexName
	Where *Condition
}

// RenameIndex is ALTER INDEX ... RENAME TO.
type RenameIndex struct {
	IndexName
	To Name
}

// ShowIndex is SHOW INDEX. Name is empty for all indexes, or for all on Table.
type ShowIndex struct {
	Name  Name
	Table *Table
}

// ShowShards is SHOW SHARDS count FOR a CreateIndex or an UpdateIndex.
type ShowShards struct {
	Count int
	Build Statement
}

// BuildShard is BUILD SHARD.
type BuildShard struct{ Shard Name }
