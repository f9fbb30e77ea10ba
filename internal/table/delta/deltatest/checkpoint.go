package deltatest

import "encoding/json"

type checkpointRow struct {
	Add *struct {
		Path            string             `json:"path" parquet:"path"`
		PartitionValues map[string]*string `json:"partitionValues" parquet:"partitionValues"`
		Size            int64              `json:"size" parquet:"size"`
		Modified        int64              `json:"modificationTime" parquet:"modificationTime"`
		Stats           *string            `json:"stats" parquet:"stats"`
		Vector          *struct {
			Storage     string `json:"storageType" parquet:"storageType"`
			Place       string `json:"pathOrInlineDv" parquet:"pathOrInlineDv"`
			Offset      *int32 `json:"offset" parquet:"offset"`
			Size        int32  `json:"sizeInBytes" parquet:"sizeInBytes"`
			Cardinality int64  `json:"cardinality" parquet:"cardinality"`
		} `json:"deletionVector" parquet:"deletionVector"`
	} `json:"add" parquet:"add"`
	Remove *struct {
		Path string `json:"path" parquet:"path"`
	} `json:"remove" parquet:"remove"`
	Metadata *struct {
		ID               string            `json:"id" parquet:"id"`
		Schema           string            `json:"schemaString" parquet:"schemaString"`
		PartitionColumns []string          `json:"partitionColumns" parquet:"partitionColumns,list"`
		Configuration    map[string]string `json:"configuration" parquet:"configuration"`
	} `json:"metaData" parquet:"metaData"`
	Protocol *struct {
		Reader   int32    `json:"minReaderVersion" parquet:"minReaderVersion"`
		Features []string `json:"readerFeatures" parquet:"readerFeatures,list"`
	} `json:"protocol" parquet:"protocol"`
	Sidecar *struct {
		Path string `json:"path" parquet:"path"`
		Size int64  `json:"sizeInBytes" parquet:"sizeInBytes"`
	} `json:"sidecar" parquet:"sidecar"`
}

// CheckpointFile returns actions as a checkpoint in Parquet has them.
func CheckpointFile(actions ...Object) []byte {
	var rows []checkpointRow
	must(0, json.Unmarshal(JSON(actions), &rows))
	return Parquet(rows...)
}
