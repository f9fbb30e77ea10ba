package table

// A table with a log can be opened without the list of its files, given a bookmark of an earlier version and the notes
// on the files that a statement needs. An index stores both. Their texts are part of its format.

// Deferred stands for the files of a table that has not listed them. It reads under the context of that opening.
type Deferred interface {
	// List returns the table with all the files that it had when it was opened, as its Filter leaves them.
	List() (*Table, error)
	// Since returns nil if the table cannot tell what has changed since a bookmark, or if List would cost less.
	Since(bookmark string) Changes
	// Rows returns the rows that List would record, if they are known without it.
	Rows() (rows int64, isKnown bool)
}

// Changes are what has become of a table's files since a bookmark.
type Changes interface {
	// OnlyAdds reports whether all the files of then are still there, and their notes still hold.
	OnlyAdds() bool
	// Table returns one with the files that have come since, and those of some earlier ones that are still there,
	// as its Filter leaves them. Its Snapshot has the Bookmark of the whole table.
	Table(earlier []NotedFile) (*Table, error)
	// Sample returns an earlier file, which may be gone, as far as a Mapping needs it. It has no Layout.
	Sample(earlier NotedFile) (*File, error)
}

// NotedFile is the Path of a file with its Snapshot.NoteOf.
type NotedFile struct{ Path, Note string }

// Subset says that a table has only the files that an index has found, and those that it does not know.
type Subset struct {
	// Files, Stripes and Groups count the rest of what the index covers.
	Files, Stripes, Groups int
	// Index is for the lookup that has found them.
	Index any
}
