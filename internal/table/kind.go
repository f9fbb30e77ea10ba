// Package table is the seam for table kinds. It says which files and rows make a table, and reads those files.
//
// A catalog gives a Ref. A Reader finds the Kind of the table there, which opens it as a Table: its files and
// partitions as of one moment, with a Snapshot that knows how its columns lie in those files.
package table

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Kind is one way in which files make a table. It has no state; what it keeps goes into Reader.Metadata.
type Kind interface {
	// Name is how messages call the kind.
	Name() string
	Markers() Markers
	// Detect returns nil unless a folder is one of this kind. It is asked of a table's folder, and of those above and below it.
	Detect(ctx context.Context, folder *Folder) (*Match, error)
	// Open lists a table that Detect has matched, or whose entry file was named.
	Open(ctx context.Context, request *Request) (*Table, error)
}

// Fallback is the Kind of the tables that no kind detects, of single files, of globs, and of tables with declared columns.
type Fallback interface {
	Kind
	// Snapshot returns one that serves any table of the kind, given its files.
	Snapshot() Snapshot
}

// Match is what Detect has found.
type Match struct {
	// Name, if set, is how messages call this table in place of the kind's name.
	Name string
	// Refusal is the error for reading the folder as a part of another table. It is nil if the fallback can do that rightly.
	Refusal error
	// Tentative says that another program may have left the signs, so they must not hide the tables below the folder.
	Tentative bool
	// Found is whatever saves Open from looking again.
	Found any

	kind Kind
}

// Markers tell a kind's folders and files from plain ones, so that none is read as a plain table or written over.
// All are optional.
type Markers struct {
	// Folders are those in a table's folder that Detect goes by.
	Folders []string
	// LogFolder is one of Folders that says everything of a table, so that a folder with it is not listed. Only one kind may have one.
	LogFolder string
	// DataFolder is the folder in which a table keeps its data files, if that has a fixed name.
	DataFolder string
	// IsEntryFile is true of a file that may be named in place of the table's folder.
	IsEntryFile func(name string) bool
	// IsMarkerFile is true of a hidden file that the kind must see in a listing.
	IsMarkerFile func(name string) bool
	// IsMetadataFile is true of any other file that the kind's writers keep beside the data.
	IsMetadataFile func(name string) bool
	// IsPartFolder is true of a folder that is a part of a table by its name alone.
	IsPartFolder func(name string) bool
	// ReadAhead makes the requests that Detect and Open would make one after another, for a remote folder that was of the kind before.
	ReadAhead func(ctx context.Context, store storage.Store, dir string) (any, error)
	// RefusePart fails if a folder or a file is a part of a table that Detect cannot see from above.
	RefusePart func(ctx context.Context, store storage.Store, path string, isFile bool) error
	// RefuseFiles fails if the files that the fallback has listed are really those of this kind.
	RefuseFiles func(ctx context.Context, request *Request, listed *Table) error
}

var (
	kinds    []Kind
	markers  []Markers // of each of kinds
	fallback Fallback
	// These have the Folders and the DataFolder of all markers.
	markerFolders, dataFolders []string
	// logged has the LogFolder, and the Folders of the kinds that Detect asks up to the one that has it.
	logged storage.ListOptions
)

// Register adds a kind. A folder with the signs of several is of the one that was registered first,
// but the fallback always comes last. Register must not run beside any other call.
func Register(kind Kind) {
	at := len(kinds)
	if fallback != nil {
		at--
	}
	if last, isFallback := kind.(Fallback); isFallback {
		fallback = last
	}
	kinds = slices.Insert(kinds, at, kind)
	markers = slices.Insert(markers, at, kind.Markers())
	markerFolders = append(markerFolders, kind.Markers().Folders...)
	slices.Sort(markerFolders)
	if folder := kind.Markers().LogFolder; folder != "" {
		logged = storage.ListOptions{OnlyIf: folder, Only: slices.Clone(markerFolders)}
	}
	if folder := kind.Markers().DataFolder; folder != "" {
		dataFolders = append(dataFolders, folder)
	}
}

// UnlessLogged makes a listing leave out the data of a table that has a LogFolder.
func UnlessLogged(options storage.ListOptions) storage.ListOptions {
	options.Only, options.OnlyIf = logged.Only, logged.OnlyIf
	return options
}

// Kinds returns the registered kinds. The caller must not change the slice.
func Kinds() []Kind { return kinds }

// NestedError is the Refusal of a kind that can be read, though not as a part of another table.
type NestedError struct {
	error
	// Kind is the name of the table's kind, and Dir its folder.
	Kind, Dir string
}

func (e NestedError) Unwrap() error { return e.error }

// RefuseNested returns the NestedError for a table of a kind in a folder.
func RefuseNested(kind Kind, dir string) error {
	refusal := fault.New(fault.ErrUnsupported, "%s tables are not supported inside another table or under CREATE TABLE: their files are not their rows", kind.Name())
	return NestedError{fault.InFile(refusal, dir), kind.Name(), dir}
}
