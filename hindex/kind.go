package hindex

// Kind is what the store needs to know of a kind of index, with the values of its properties. Package index has the rest.
type Kind interface {
	// Name is the word after USING, in lower case.
	Name() string
	Structure() Structure
	// Parameters returns the stored form of the properties.
	Parameters() Parameters
	// Recipe ends the text that marks a segment. A build takes up any finished segment with the same text,
	// so it must differ from that of every other kind, and for each property that changes what a segment holds.
	// It must also hold expression, which is quoted, or empty if the key is a column.
	Recipe(expression string) string
}

// Structure is how an index stores its keys.
type Structure uint8

// The structures.
const (
	// BloomFilters are made by a Builder or a PieceBuilder. A probe tests those of every stripe.
	BloomFilters Structure = iota
	// SortedRuns are made by a PostingBuilder. A probe reads a page of each run, and there are few.
	SortedRuns
)

// KindResolver returns the kind with a stored name and parameters, or nil if this release has none such.
type KindResolver func(name string, stored Parameters) Kind

// Parameters are the fields that a stored entry has for the properties of its kind.
type Parameters struct {
	FilterOptions
	// Number means what the kind wants it to. It is not negative, and has 31 bits.
	Number int
}

// FilterOptions say how filters are built and read. A kind that does not offer them stores the defaults.
type FilterOptions struct {
	FPP             float64
	Mmap, RowGroups bool
}

// DefaultFilterOptions returns those of an index without WITH.
func DefaultFilterOptions() FilterOptions {
	return FilterOptions{FPP: 0.001, Mmap: true, RowGroups: true}
}
