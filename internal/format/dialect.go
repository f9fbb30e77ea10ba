package format

// Dialect is how a declaration or a catalog says that text files are written. The zero one leaves that to their names and contents.
// Indexes store it as JSON, so its texts are UTF-8, and no field may change its name or meaning.
type Dialect struct {
	// Format is the name of a Sequential.
	Format    string `json:",omitempty"`
	Header    Header `json:",omitempty"`
	Separator string `json:",omitempty"`
	// SerDe is set for the formats Delimited and JSONLines.
	SerDe SerDe `json:",omitzero"`
}

// Header says whether the first row of a file names its columns.
type Header uint8

// A header that is expected must also look like one.
const (
	HeaderExpected Header = iota
	HeaderPresent
	HeaderAbsent
)

// The formats whose files are read by a SerDe. They have a row on each line, and only a table can give them columns.
const (
	Delimited = "DELIMITED"
	JSONLines = "JSONLINES"
)

// SerDe says which of Hive's or Spark's readers gives a line its meaning, and how that is set up.
type SerDe struct {
	Name SerDeName
	// HeaderLines is how many rows are left out at the start of each file.
	HeaderLines int `json:",omitempty"`
	// Delimiters are LazySimple's. They part the fields, the elements of a collection, and a key from its value.
	Delimiters [3]byte `json:",omitzero"`
	// Quote, Escape and Comment are 0 if there is none.
	Quote   byte `json:",omitempty"`
	Escape  byte `json:",omitempty"`
	Comment byte `json:",omitempty"`
	// Null is the cell that stands for NULL, for LazySimple and SparkCSV.
	Null string `json:",omitempty"`
	// IgnoresMalformed is OpenX's ignore.malformed.json.
	IgnoresMalformed bool `json:",omitempty"`
}

// SerDeName names a reader of lines.
type SerDeName string

// The readers of Delimited files, and then those of JSONLines. OpenCSV and SparkCSV take the dialect's Separator.
const (
	LazySimple SerDeName = "lazy-simple"
	OpenCSV    SerDeName = "opencsv"
	SparkCSV   SerDeName = "spark-csv"
	SparkText  SerDeName = "spark-text"

	HiveJSON  SerDeName = "hive-json"
	OpenXJSON SerDeName = "openx-json"
	SparkJSON SerDeName = "spark-json"
)

// HiveTextFile returns the dialect of a table that is STORED AS TEXTFILE, with nothing else said.
func HiveTextFile() Dialect {
	return Dialect{Format: Delimited, SerDe: SerDe{Name: LazySimple, Delimiters: [3]byte{1, 2, 3}, Null: `\N`}}
}
