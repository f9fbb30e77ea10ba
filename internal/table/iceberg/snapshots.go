package iceberg

import (
	"slices"
	"strconv"

	"github.com/minisql/minisql/internal/table"
)

// snapshots is the part of a metadata file that says which states the table has had.
type snapshots struct {
	SnapshotID  *int64                 `json:"current-snapshot-id"`
	Snapshots   []snapshot             `json:"snapshots"`
	SnapshotLog []snapshotLogEntry     `json:"snapshot-log"`
	Refs        map[string]snapshotRef `json:"refs"`
}

type snapshot struct {
	ID           int64          `json:"snapshot-id"`
	ParentID     *int64         `json:"parent-snapshot-id"`
	Millis       int64          `json:"timestamp-ms"`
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

// snapshotAndSchema gives a branch the table's current schema, and any other snapshot the one that it was written with.
func (m *metadata) snapshotAndSchema(asOf *table.AsOf) (s *snapshot, root *field, err error) {
	s, isBranch, err := m.find(asOf)
	if err != nil {
		return nil, nil, err
	}
	schemaID := m.SchemaID
	if !isBranch && s.SchemaID != nil {
		schemaID = *s.SchemaID
	}
	root = m.roots[schemaID]
	if root == nil {
		return nil, nil, corrupt("the metadata lacks schema %d", schemaID)
	}
	return s, root, nil
}

func (m *metadata) hasCurrent() bool { return m.SnapshotID != nil && *m.SnapshotID != -1 }

// currentSnapshot returns nil if nothing was ever written.
func (m *metadata) currentSnapshot() (*snapshot, error) {
	if !m.hasCurrent() {
		return nil, nil
	}
	s := m.snapshotWith(*m.SnapshotID)
	if s == nil {
		return nil, corrupt("the metadata lacks its current snapshot, %d", *m.SnapshotID)
	}
	return s, nil
}

func (m *metadata) snapshotWith(id int64) *snapshot {
	at := slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == id })
	if at < 0 {
		return nil
	}
	return &m.Snapshots[at]
}
