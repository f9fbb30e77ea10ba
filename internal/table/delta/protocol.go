package delta

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
)

// protocol says what a program must know to read or write a table.
type protocol struct {
	ReaderVersion  int64    `json:"minReaderVersion"`
	ReaderFeatures []string `json:"readerFeatures"`
	WriterFeatures []string `json:"writerFeatures"`
}

const (
	// mappingVersion has column mapping without naming it, and featuresVersion names each feature.
	mappingVersion, featuresVersion = 2, 3
	columnMapping                   = "columnMapping"
)

// readerFeatures are those that we have. Of the variant type that means to read the other columns.
var readerFeatures = []string{
	columnMapping, "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck", "typeWidening", "typeWidening-preview",
	"variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

// catalogFeatures let a catalog hold commits that the folder does not have yet. The older ones bind only writers.
var catalogFeatures = []string{"catalogManaged", "catalogOwned-preview", "coordinatedCommits-preview", "managedCommit-preview", "managedCommit"}

func (p *protocol) refusal() error {
	for _, feature := range slices.Concat(p.ReaderFeatures, p.WriterFeatures) {
		if slices.Contains(catalogFeatures, feature) {
			return unsupported("the Delta feature %s is not supported: a catalog holds this table's latest commits", feature)
		}
	}
	for _, feature := range p.ReaderFeatures {
		if !slices.Contains(readerFeatures, feature) {
			return unsupported("the Delta feature %q is not supported", fault.Shorten(feature))
		}
	}
	if p.ReaderVersion < 1 || p.ReaderVersion > featuresVersion {
		return unsupported("Delta reader version %d is not supported, only 1 to %d", p.ReaderVersion, featuresVersion)
	}
	return nil
}

func (p *protocol) hasColumnMapping() bool {
	return p.ReaderVersion == mappingVersion || slices.Contains(p.ReaderFeatures, columnMapping)
}
