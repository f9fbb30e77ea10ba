package format

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
)

// Sequential is a format of text files that make tables. Such a file has no tail, so a pass over it finds what one would say.
// Its values have no stored type either, and are read as the type that their table gives them.
type Sequential interface {
	Tabular
	// IsNamed reports whether a file's name says that it has this format.
	IsNamed(name string) bool
	// Describe reads a file through.
	Describe(ctx context.Context, file TextFile) (*Tail, error)
	// Skim may stand in for Describe before a scan. If that would be as much work as the scan and find only the number
	// of rows, it returns a tail with one Uncounted stripe. Otherwise it returns nil.
	Skim(file TextFile) (*Tail, error)
	// FindRestarts reads a compressed file through, and returns the points at which a reader can enter it. There may be none.
	FindRestarts(ctx context.Context, file TextFile) ([]byte, error)
	// TailOf returns the tail of a file that has been described before, without reading it.
	TailOf(schema *Schema, stripes []StripeInfo, stride int64) *Tail
	// Present takes one column of a table as each of some files has it, or nil. It replaces them by columns that are read
	// as the declared type or, if that is nil, as the one that holds all their values.
	Present(table string, stored []*Column, declared *types.Type)
}

// TextSource is a File that can tell the stripes of a text file more than its bytes.
type TextSource interface {
	File
	// IsGrowing is as in TextFile.
	IsGrowing() bool
	// Restarts returns what FindRestarts has, or nil.
	Restarts() []byte
}

// TextFile is a file for Describe.
type TextFile struct {
	File
	Name    string
	Size    int64
	Dialect Dialect
	// IsGrowing reports whether a writer is still adding to the file. It may wait to find out.
	IsGrowing func() bool
}

// SequentialNamed returns the format with a name that SQL has, or nil.
func SequentialNamed(name string) Sequential {
	return firstSequential(func(f Sequential) bool { return f.Name() == name })
}

// SequentialFor returns the format of a file by its dialect or else its name, or nil.
func SequentialFor(name string, dialect Dialect) Sequential {
	if dialect.Format != "" {
		return SequentialNamed(dialect.Format)
	}
	return firstSequential(func(f Sequential) bool { return f.IsNamed(name) })
}

// SequentialOf returns the format of the files with a schema, or nil if they are not text.
func SequentialOf(schema *Schema) Sequential {
	f, _ := OfSchema(schema.Encoded).(Sequential)
	return f
}

func firstSequential(matches func(Sequential) bool) Sequential {
	if at := slices.IndexFunc(sequential, matches); at >= 0 {
		return sequential[at]
	}
	return nil
}
