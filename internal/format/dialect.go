package format

// Dialect is how a declaration says that text files are written. The zero one leaves that to their names and contents.
type Dialect struct {
	// Format is the name of a Sequential.
	Format    string `json:",omitempty"`
	Header    Header `json:",omitempty"`
	Separator string `json:",omitempty"`
}

// Header says whether the first row of a file names its columns.
type Header uint8

// A header that is expected must also look like one.
const (
	HeaderExpected Header = iota
	HeaderPresent
	HeaderAbsent
)
