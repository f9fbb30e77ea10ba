package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

const mostMetadataBytes = 256 << 20

// metadata is a metadata file. Version 1 may have Schema and Spec in place of the lists.
type metadata struct {
	Version        int               `json:"format-version"`
	UUID           string            `json:"table-uuid"`
	Location       string            `json:"location"`
	SchemaID       int               `json:"current-schema-id"`
	Schemas        []*typeJSON       `json:"schemas"`
	Schema         *typeJSON         `json:"schema"`
	SpecID         int               `json:"default-spec-id"`
	Specs          []partitionSpec   `json:"partition-specs"`
	Spec           []partitionField  `json:"partition-spec"`
	Properties     map[string]string `json:"properties"`
	Log            []logEntry        `json:"metadata-log"`
	EncryptionKeys []json.RawMessage `json:"encryption-keys"`
	snapshots

	roots   map[int]*field // by the ID of a schema
	fields  map[int]*field // by ID, as the last schema that has each says
	mapping []mappedName
}

// logEntry names an earlier metadata file of the table.
type logEntry struct {
	File string `json:"metadata-file"`
}

func (r *reader) metadataIn(ctx context.Context, file metadataFile) (*metadata, error) {
	return cached(r, file, func() (*metadata, int, error) {
		if file.Size > mostMetadataBytes {
			return nil, 0, errLargeMetadata
		}
		isSettled := file.Unsettled() == 0
		data, _, err := r.store.ReadFile(ctx, file.Path)
		if err != nil {
			return nil, 0, err
		}
		m, footprint, err := decodeMetadata(data, isGzipped(file.Path))
		if !isSettled {
			return m, 0, err
		}
		return m, footprint, err
	})
}

func isGzipped(path string) bool {
	return strings.HasSuffix(path, ".gz") || strings.HasSuffix(path, ".gz.metadata.json")
}

// decodeMetadata also estimates how many bytes of memory the result takes.
func decodeMetadata(data []byte, isGzipped bool) (m *metadata, footprint int, err error) {
	switch {
	case len(data) == 0:
		err = corrupt("the metadata file is empty")
	case len(data) > mostMetadataBytes:
		err = errLargeMetadata
	case isGzipped:
		data, err = gunzip(data)
	}
	if err != nil {
		return nil, 0, err
	}
	m, err = parseMetadata(data)
	return m, 2 * len(data), err
}

var errLargeMetadata = fault.New(fault.ErrLimit, "the Iceberg metadata is over the limit of %d MiB", mostMetadataBytes>>20)

var errEncrypted = unsupported("encrypted Iceberg tables are not supported")

func gunzip(data []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, mostMetadataBytes+1))
	}
	if err != nil {
		return nil, corrupt("%v", err)
	}
	if len(data) > mostMetadataBytes {
		return nil, errLargeMetadata
	}
	return data, nil
}

func parseMetadata(data []byte) (*metadata, error) {
	m := new(metadata)
	err := json.Unmarshal(data, m)
	switch {
	case m.Version > 3:
		return nil, unsupported("Iceberg format version %d is not supported, only 1 to 3", m.Version)
	case len(m.EncryptionKeys) > 0:
		return nil, errEncrypted
	case err != nil:
		return nil, corrupt("the metadata cannot be parsed: %v", err)
	case m.Version < 1 || m.Location == "":
		return nil, corrupt("the metadata lacks format-version or location")
	}
	m.Location = strings.TrimRight(m.Location, "/")
	if m.Schemas == nil && m.Schema != nil {
		m.Schemas, m.SchemaID = []*typeJSON{m.Schema}, m.Schema.SchemaID
	}
	if m.Specs == nil {
		m.Specs = []partitionSpec{{ID: m.SpecID, Fields: m.Spec}}
	}
	mapping := m.Properties["schema.name-mapping.default"]
	if mapping != "" {
		if err := json.Unmarshal([]byte(mapping), &m.mapping); err != nil {
			return nil, corrupt("the name mapping cannot be parsed: %v", err)
		}
	}
	return m, m.buildSchemas()
}

func (m *metadata) buildSchemas() error {
	m.roots, m.fields = map[int]*field{}, map[int]*field{}
	for _, schema := range m.Schemas {
		root, err := newField(-1, "", schema)
		if err != nil {
			return err
		}
		m.roots[schema.SchemaID] = root
		root.each(func(f *field) {
			before := m.fields[f.id]
			f.wasDate = before != nil && f.sqlType.Kind == types.Timestamp && (before.wasDate || before.sqlType.Kind == types.Date)
			m.fields[f.id] = f
		})
	}
	return nil
}
