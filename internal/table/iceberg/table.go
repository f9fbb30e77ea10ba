// Package iceberg reads tables of Apache Iceberg, versions 1 to 3.
//
// A catalog (registered.go) or the table's folder (current.go) says which metadata file is current.
// That file (metadata.go) names a snapshot, whose manifests (manifest.go) list the data files and
// the delete files (deletes.go). A data file's columns are found by field ID (matcher.go), or given by its partition
// or a default (constants.go). None of these files ever changes.
package iceberg

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// reader reads the metadata of tables, and keeps what it has parsed.
type reader struct {
	store   storage.Store
	threads int
	cache   *memory.Cache[any, any]
}

// loadedTable is one snapshot of a table, read for one statement.
type loadedTable struct {
	// Path is where the table lies now.
	Path    string
	Columns []types.Field
	// Files are in the order of their paths.
	Files []*dataFile
	// Read says which snapshot this is.
	Read string

	reader   *reader
	metadata *metadata
	root     *field
	file     string    // of the metadata
	snapshot *snapshot // nil if nothing was ever written
	rows     int64     // in all the snapshot's data files
	// hasMixedManifest says that the manifest list does not tell which manifests have deletes.
	hasMixedManifest bool
	isRemote         bool // whether the table or its metadata file is on an object store
}

// dataFile is a data file of a snapshot.
type dataFile struct {
	// Path is relative to the table, or else absolute.
	Path string
	// Deletes is nil if no delete file can touch this one.
	Deletes allDeletes
	*entry
	matcher *matcher
}

// tableVersion is a metadata file that has been read.
type tableVersion struct {
	metadata *metadata
	file     string
	// home is where the table lies now, or empty for the location that the metadata records.
	home string
}

// open reads the snapshot that asOf names, or the current one for nil.
func (r *reader) open(ctx context.Context, version tableVersion, asOf *table.AsOf) (*loadedTable, error) {
	t := &loadedTable{Path: version.home, reader: r, metadata: version.metadata}
	s, err := t.choose(version.file, asOf)
	if err == nil && s != nil {
		err = t.readFiles(ctx, s)
	}
	if err != nil {
		return nil, fault.InFile(err, version.file)
	}
	return t, nil
}

// choose settles where the table is, and its columns. It returns nil if nothing was ever written.
func (t *loadedTable) choose(file string, asOf *table.AsOf) (s *snapshot, err error) {
	m, name := t.metadata, storage.LastName(file)
	if t.Path == "" {
		t.Path, err = resolve(m.Location)
		if err != nil {
			return nil, err
		}
	}
	t.isRemote = storage.IsURL(file) || storage.IsURL(t.Path)
	s, t.root, err = m.snapshotAndSchema(asOf)
	if err != nil {
		return nil, err
	}
	t.file, t.snapshot, t.Columns = file, s, t.root.sqlType.Fields
	t.Read = "no snapshot in " + name
	if s != nil {
		t.Read = fmt.Sprintf("snapshot %d in %s", s.ID, name)
	}
	return s, nil
}

func (t *loadedTable) readFiles(ctx context.Context, s *snapshot) error {
	manifests, err := t.manifestsOf(ctx, s)
	if err != nil {
		return err
	}
	all, err := t.entriesIn(ctx, s, manifests)
	if err != nil {
		return err
	}
	if err := s.checkFiles(int64(len(all))); err != nil {
		return err
	}
	if err := t.take(all); err != nil {
		return err
	}
	for _, f := range t.Files {
		t.rows += f.Rows
	}
	return nil
}

// entriesIn returns those of some of a snapshot's manifests.
func (t *loadedTable) entriesIn(ctx context.Context, s *snapshot, manifests []manifest) ([]*entry, error) {
	entries := make([][]*entry, len(manifests))
	workers := storage.Workers(t.Path, min(len(manifests)/2, t.reader.threads))
	err := work.Each(ctx, len(manifests), workers, func(i int) (err error) {
		entries[i], err = t.entriesOf(ctx, s, manifests[i])
		return err
	})
	for i, m := range manifests {
		isUnannounced := func(e *entry) bool { return m.hasDeletes != (e.content != contentData) }
		t.hasMixedManifest = t.hasMixedManifest || slices.ContainsFunc(entries[i], isUnannounced)
	}
	return slices.Concat(entries...), err
}

// take gives the table the data files among some entries, with the deletes among them.
func (t *loadedTable) take(entries []*entry) error {
	deletes, err := t.addFiles(entries)
	if err != nil {
		return err
	}
	slices.SortFunc(t.Files, func(a, b *dataFile) int { return strings.Compare(a.Path, b.Path) })
	for i, f := range t.Files {
		if i > 0 && f.Path == t.Files[i-1].Path {
			return corrupt("snapshot %d lists the file %s twice", t.snapshot.ID, f.Path)
		}
	}
	return t.assignDeletes(deletes)
}

// addFiles gives the table the data files among some entries, and returns the delete files.
func (t *loadedTable) addFiles(entries []*entry) (*deleteFiles, error) {
	deletes := &deleteFiles{vectors: map[string][]vectorBlob{}}
	bySpec := map[int]*matcher{}
	for _, e := range entries {
		path, err := t.locate(e.recordedPath)
		switch {
		case err != nil:
			return nil, err
		case e.refusal != nil:
			return nil, fault.InFile(e.refusal, path)
		case e.content != contentData:
			deletes.add(e, path, t.reader.store)
		default:
			spec := e.partition.specID
			if bySpec[spec] == nil {
				bySpec[spec] = &matcher{table: t, spec: e.partition.fields}
			}
			t.Files = append(t.Files, &dataFile{Path: storage.NameIn(t.Path, path), entry: e, matcher: bySpec[spec]})
		}
	}
	return deletes, nil
}

// Version tells a file from another that had its path, as in a table that was dropped and made again.
func (t *loadedTable) Version(f *dataFile) string {
	return t.metadata.UUID + "/" + strconv.FormatInt(f.addedBy, 10)
}

func corrupt(format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "damaged Iceberg table: "+format, args...)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format, args...)
}
