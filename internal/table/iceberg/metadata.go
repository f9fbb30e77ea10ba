package iceberg

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

const mostMetadataBytes = 256 << 20

// metadata is a metadata file. Version 1 may have Schema and Spec in place of the lists.
type metadata struct {
	Version    int               `json:"format-version"`
	UUID       string            `json:"table-uuid"`
	Location   string            `json:"location"`
	SchemaID   int               `json:"current-schema-id"`
	Schemas    []*typeJSON       `json:"schemas"`
	Schema     *typeJSON         `json:"schema"`
	SpecID     int               `json:"default-spec-id"`
	Specs      []partitionSpec   `json:"partition-specs"`
	Spec       []partitionField  `json:"partition-spec"`
	Properties map[string]string `json:"properties"`
	SnapshotID *int64            `json:"current-snapshot-id"`
	Snapshots  []snapshot        `json:"snapshots"`
	Log        []logEntry        `json:"metadata-log"`

	roots   map[int]*field // by the ID of a schema
	fields  map[int]*field // by ID, as the last schema that has each says
	mapping []mappedName
}

// logEntry names an earlier metadata file of the table.
type logEntry struct {
	File string `json:"metadata-file"`
}

type snapshot struct {
	ID           int64          `json:"snapshot-id"`
	SchemaID     *int           `json:"schema-id"`
	ManifestList string         `json:"manifest-list"`
	Manifests    []string       `json:"manifests"`
	Summary      map[string]any `json:"summary"`
}

// total returns a count from the summary, or 0.
func (s *snapshot) total(name string) int {
	text, _ := s.Summary[name].(string)
	n, _ := strconv.Atoi(text)
	return n
}

// files returns how many data and delete files the summary counts, or 0.
func (s *snapshot) files() int64 {
	return int64(s.total("total-data-files") + s.total("total-delete-files"))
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
	case m.Version > 2:
		return nil, unsupported("Iceberg format version %d is not supported, only 1 and 2", m.Version)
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
		root.each(func(f *field) { m.fields[f.id] = f })
	}
	return nil
}

// snapshotAndSchema gives an older snapshot the schema that it was written with.
func (m *metadata) snapshotAndSchema(wanted *int64) (s *snapshot, root *field, err error) {
	schemaID := m.SchemaID
	switch {
	case wanted != nil:
		s = m.snapshotWith(*wanted)
		if s == nil {
			return nil, nil, fault.New(fault.ErrNotFound, "the Iceberg table has no snapshot %d", *wanted)
		}
		if s.SchemaID != nil {
			schemaID = *s.SchemaID
		}
	case m.SnapshotID != nil && *m.SnapshotID != -1:
		s = m.snapshotWith(*m.SnapshotID)
		if s == nil {
			return nil, nil, corrupt("the metadata lacks its current snapshot, %d", *m.SnapshotID)
		}
	}
	root = m.roots[schemaID]
	if root == nil {
		return nil, nil, corrupt("the metadata lacks schema %d", schemaID)
	}
	return s, root, nil
}

func (m *metadata) snapshotWith(id int64) *snapshot {
	at := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == id })
	if at < 0 {
		return nil
	}
	return &m.Snapshots[at]
}
