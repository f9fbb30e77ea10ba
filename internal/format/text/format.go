// Package text reads JSON, CSV and log files as the files of tables, and those of Hive's and Spark's text tables as their SerDes do.
//
// A file is described by one pass, which checks all of it, finds its columns and cuts it into blocks of whole rows.
// Each block is a stripe. A file that is compressed, or in UTF-16, can be read only from its start, so it is
// one stripe with row groups. A scan then parses only the values that it needs.
package text

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// Format implements format.Sequential for one syntax.
type Format struct {
	name       string
	extensions []string
	syntax
}

// The formats.
var (
	JSON  = &Format{"JSON", []string{".json", ".jsonl", ".ndjson"}, jsonSyntax{}}
	CSV   = &Format{"CSV", []string{".csv", ".tsv"}, csvSyntax{}}
	Lines = &Format{"TEXTFILE", []string{".log", ".txt"}, lineSyntax{}}

	// These are chosen only by a dialect.
	Delimited = &Format{format.Delimited, nil, delimitedSyntax{}}
	JSONLines = &Format{format.JSONLines, nil, jsonLineSyntax{}}
)

// syntax is what the formats differ in.
type syntax interface {
	// describe reads a file through, and fills in its description and blocks.
	describe(ctx context.Context, p *pass) error
	// columns returns those of a described file.
	columns(d *description) []*field
	// commonType returns the type that holds the values of a column in several files.
	commonType(table string, fields []*field) *types.Type
	// newRows returns a reader of blocks.
	newRows() rowReader
}

// Name implements format.Format.
func (f *Format) Name() string { return f.name }

// Extensions implements format.Format.
func (f *Format) Extensions() []string { return f.extensions }

// IsNamed implements format.Sequential.
func (f *Format) IsNamed(name string) bool { return slices.Contains(f.extensions, extensionOf(name)) }

// rotation is the number or the date that is added to the name of an older log.
var rotation = lazy.Regexp(`(\.[a-z]+)[-._]\d[-._\dt]*$`)

// extensionOf looks past the marks of compression and rotation.
func extensionOf(name string) string {
	name = strings.ToLower(path.Base(name))
	if isNamedCompressed(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	if strings.TrimRight(name, "0123456789") == name || !strings.Contains(name, ".") {
		return path.Ext(name)
	}
	return path.Ext(rotation().ReplaceAllString(name, "$1"))
}

// description is what a pass finds out, besides the blocks. Indexes store it, after the format's prefix.
type description struct {
	Dialect format.Dialect `json:"dialect,omitzero"`
	// IsStream says that the file can be read only from its start.
	IsStream bool `json:"stream,omitempty"`
	// Shape is that of the rows of JSON. OneALine says that each of those has a line to itself.
	Shape    *shape `json:"shape,omitempty"`
	OneALine bool   `json:"oneALine,omitempty"`
	// Table is set for CSV.
	Table *csvTable `json:"table,omitempty"`
}

// SchemaPrefix implements format.Tabular.
func (f *Format) SchemaPrefix() string { return "TEXT " + f.name + " " }

// ParseSchema implements format.Tabular.
func (f *Format) ParseSchema(encoded string) (*format.Schema, error) {
	d := new(description)
	if err := json.Unmarshal([]byte(strings.TrimPrefix(encoded, f.SchemaPrefix())), d); err != nil {
		return nil, fault.New(fault.ErrCorrupt, "the recorded columns of a %s file are damaged: %v", f.name, err)
	}
	root := &format.Column{Type: &types.Type{Kind: types.Struct}, Text: d}
	for _, own := range f.columns(d) {
		own.dialect = d.Dialect
		column := own.columnAs(f.commonType("", []*field{own}))
		root.Type.Fields = append(root.Type.Fields, types.Field{Name: own.name, Type: column.Type})
		root.Children = append(root.Children, column)
		if column.Unreadable != nil {
			root.Unreadable = column.Unreadable
		}
	}
	line := &format.Column{Type: types.Of(types.BigInt), Text: lineNumber{}}
	hasOwnNames := d.Shape != nil || d.Table != nil && d.Dialect.Header != format.HeaderAbsent
	schema := &format.Schema{Root: root, Encoded: encoded, Dialect: d.Dialect, Line: line, HasOwnNames: hasOwnNames}
	schema.MayBeUncounted = d.IsStream && f.canSkim()
	if d.Dialect.SerDe.Name != "" {
		schema.ColumnFor = d.columnFor
	}
	return schema, nil
}

// Present implements format.Sequential.
func (f *Format) Present(table string, stored []*format.Column, declared *types.Type) {
	var fields []*field
	for _, column := range stored {
		if column != nil {
			fields = append(fields, column.Text.(*field))
		}
	}
	t := declared
	if t == nil {
		t = f.commonType(table, fields)
	}
	// Each file of JSON may have a schema of its own, and a type thousands of fields.
	var shared *format.Column
	for i, column := range stored {
		if column == nil {
			continue
		}
		own := column.Text.(*field)
		isShared := own.shape != nil && column.Unreadable == nil
		if isShared && shared != nil {
			stored[i] = shared
			continue
		}
		stored[i] = own.columnAs(t)
		if isShared {
			shared = stored[i]
		}
	}
}
