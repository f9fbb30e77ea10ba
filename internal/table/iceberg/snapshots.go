package iceberg

import (
	"slices"
	"strconv"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// snapshots is the part of a metadata file that says which states the table has had.
type snapshots struct {
	SnapshotID *int64     `json:"current-snapshot-id"`
	Snapshots  []snapshot `json:"snapshots"`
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

// snapshotAndSchema gives an older snapshot the schema that it was written with.
func (m *metadata) snapshotAndSchema(asOf *table.AsOf) (s *snapshot, root *field, err error) {
	schemaID := m.SchemaID
	switch {
	case asOf != nil:
		s = m.snapshotWith(*asOf.Version)
		if s == nil {
			return nil, nil, fault.New(fault.ErrNotFound, "the Iceberg table has no snapshot %d", *asOf.Version)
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
