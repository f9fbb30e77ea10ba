package glue

import "github.com/minisql/minisql/catalog/hivetable"

// The most items that Glue puts on a page.
const (
	namesPerPage      = 100
	partitionsPerPage = 1000
)

// request has the fields of all the operations that we call, under their names in Glue's API.
type request struct {
	CatalogID                string   `json:"CatalogId,omitempty"`
	DatabaseName             string   `json:",omitempty"`
	TableName                string   `json:",omitempty"`
	Name                     string   `json:",omitempty"`
	Expression               string   `json:",omitempty"`
	ExcludeColumnSchema      bool     `json:",omitempty"`
	AttributesToGet          []string `json:",omitempty"`
	SupportedPermissionTypes []string `json:",omitempty"`
	MaxResults               int      `json:",omitempty"`
	NextToken                string   `json:",omitempty"`
}

// page is a part of any listing.
type page struct {
	DatabaseList []databaseRecord
	TableList    []tableRecord
	Partitions   []partitionRecord
	NextToken    string
}

// address names a database or a table. An empty CatalogID is the caller's account, and an empty Region is ours.
type address struct {
	CatalogID                  string `json:"CatalogId"`
	DatabaseName, Name, Region string
}

type databaseRecord struct {
	Name           string
	TargetDatabase *address
}

type tableRecord struct {
	CatalogID                     string `json:"CatalogId"`
	DatabaseName, Name, TableType string
	Parameters                    map[string]string
	PartitionKeys                 []hivetable.Column
	StorageDescriptor             *storageDescriptor
	TargetTable                   *address
	IsMultiDialectView            bool
	IsRegisteredWithLakeFormation bool
	RLSProperties                 struct{ DefaultRLSPolicy string }
}

type partitionRecord struct {
	Values            []string
	StorageDescriptor *storageDescriptor
}

type storageDescriptor struct {
	Location, InputFormat string
	AdditionalLocations   []string
	Columns               []hivetable.Column
	SerdeInfo             struct {
		SerializationLibrary string
		Parameters           map[string]string
	}
	SchemaReference        *struct{}
	StoredAsSubDirectories bool
}

func (d *storageDescriptor) storage() hivetable.Storage {
	if d == nil {
		return hivetable.Storage{}
	}
	return hivetable.Storage{
		Location:        d.Location,
		InputFormat:     d.InputFormat,
		SerDe:           d.SerdeInfo.SerializationLibrary,
		SerDeParameters: d.SerdeInfo.Parameters,
		Columns:         d.Columns,
		InSubfolders:    d.StoredAsSubDirectories,
	}
}
