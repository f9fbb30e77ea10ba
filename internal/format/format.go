// Package format is the seam for file formats. It says what a file offers, and finds the format that reads it.
//
// A Columnar format holds the files of tables. Such a file has a tail, which is read once, and stripes of rows.
// A stripe is cut into row groups of one length. Statistics may be known for each of the three, and a column can be
// read from any row on. A Sequential format holds tables of text, whose blocks count as stripes. A Textual format holds key lists,
// which are read as streams.
package format

import (
	"context"
	"path"
	"slices"
	"strings"
)

// Format is what all formats have. Each is a Columnar, a Sequential or a Textual as well.
type Format interface {
	// Name is the one that SQL has for the format.
	Name() string
	// Extensions are the usual ends of its files' names, in lower case and with the dot.
	Extensions() []string
}

// Tabular is a format of the files of tables.
type Tabular interface {
	Format
	// SchemaPrefix begins each EncodedSchema of the format. Indexes store those. One format may have none.
	SchemaPrefix() string
	// ParseSchema makes a schema from its Encoded form.
	ParseSchema(encoded string) (*Schema, error)
}

// Columnar is a format of data files. They are told by their content, since Hive's have no extension.
type Columnar interface {
	Tabular
	// Noun is how a message calls one file, as in "an ORC file".
	Noun() string
	// Magics are the bytes with which a file may begin, at most MagicSize each.
	Magics() []string
	// IsEnd reports whether the last MagicSize bytes of a file are those that a writer puts last.
	IsEnd(last []byte) bool
	// ReadTail reads the tail of a file of the given size.
	ReadTail(file File, size int64) (*Tail, error)
}

// Textual is a format of key lists. They are told by their extensions.
type Textual interface {
	Format
	// OpenList reads a list through once. name is its path, or what else a message should call it.
	OpenList(ctx context.Context, name string, content Content) (List, error)
}

// MagicSize is how many bytes at either end of a file tell its format.
const MagicSize = 4

var (
	tabular    []Tabular
	columnar   []Columnar
	sequential []Sequential
	textual    []Textual
)

// Register adds a format. It must not run beside any other call.
func Register(f Format) {
	if c, isColumnar := f.(Columnar); isColumnar {
		columnar = append(columnar, c)
	}
	if s, isSequential := f.(Sequential); isSequential {
		sequential = append(sequential, s)
	}
	if t, isTabular := f.(Tabular); isTabular {
		tabular = append(tabular, t)
	}
	if t, isTextual := f.(Textual); isTextual {
		textual = append(textual, t)
	}
}

// TableFormats returns the names of the formats that CREATE TABLE may give.
func TableFormats() (names []string) {
	for _, f := range tabular {
		if f.Name() != Delimited && f.Name() != JSONLines {
			names = append(names, f.Name())
		}
	}
	return names
}

// TextualFor returns the format of the lists with such a path, or nil.
func TextualFor(name string) Textual {
	for _, f := range textual {
		if hasExtension(f, name) {
			return f
		}
	}
	return nil
}

// HasKnownExtension reports whether a name ends as those of some format's files do.
func HasKnownExtension(name string) bool {
	return TextualFor(name) != nil || slices.ContainsFunc(tabular, func(f Tabular) bool { return hasExtension(f, name) })
}

func hasExtension(f Format, name string) bool {
	return slices.Contains(f.Extensions(), strings.ToLower(path.Ext(name)))
}

// OfSchema returns the format that has encoded a schema.
func OfSchema(encoded string) (found Tabular) {
	for _, f := range tabular {
		if strings.HasPrefix(encoded, f.SchemaPrefix()) && (found == nil || found.SchemaPrefix() == "") {
			found = f
		}
	}
	return found
}

// ParseSchema makes a schema of any format from its Encoded form.
func ParseSchema(encoded string) (*Schema, error) { return OfSchema(encoded).ParseSchema(encoded) }
