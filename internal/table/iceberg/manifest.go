package iceberg

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// The values of an entry's status and of a file's content.
const (
	statusAdded   = 1
	statusDeleted = 2

	contentData            = 0
	contentPositionDeletes = 1
	contentEqualityDeletes = 2
)

// entryRecord is a manifest's record, without what a reader has no use for.
type entryRecord struct {
	Status     int32  `avro:"status"`
	SnapshotID *int64 `avro:"snapshot_id"`
	Sequence   *int64 `avro:"sequence_number"`
	File       struct {
		Content     int32           `avro:"content"`
		Path        string          `avro:"file_path"`
		Format      string          `avro:"file_format"`
		Partition   map[string]any  `avro:"partition"`
		Rows        int64           `avro:"record_count"`
		Size        int64           `avro:"file_size_in_bytes"`
		Nulls       byField[int64]  `avro:"null_value_counts"`
		NaNs        byField[int64]  `avro:"nan_value_counts"`
		Lower       byField[string] `avro:"lower_bounds"`
		Upper       byField[string] `avro:"upper_bounds"`
		KeyMetadata []byte          `avro:"key_metadata"`
		Referenced  string          `avro:"referenced_data_file"`
		EqualityIDs []int           `avro:"equality_ids"`
		BlobOffset  *int64          `avro:"content_offset"`
		BlobSize    *int64          `avro:"content_size_in_bytes"`
	} `avro:"data_file"`
}

// byField is a map from field IDs, as Avro has it.
type byField[T any] []struct {
	ID    int32 `avro:"key"`
	Value T     `avro:"value"`
}

func (pairs byField[T]) of(id int) (value T, found bool) {
	for _, pair := range pairs {
		if int(pair.ID) == id {
			return pair.Value, true
		}
	}
	return value, false
}

// entry is a live data or delete file of a manifest. Statements share it.
type entry struct {
	table.RecordedFile

	recordedPath      string
	sequence, addedBy int64
	partition         *partition
	nulls, nans       byField[int64]
	lower, upper      byField[string]
	content           int32
	equalityIDs       []int          // the fields that equality deletes compare, ascending
	blob              *storage.Range // where a deletion vector lies in its file
	referenced        string         // the one data file that a delete file names, or ""
	refusal           error          // why a snapshot with this file cannot be read
}

func (e *entry) footprint() int {
	const fixed, perCount, perBound = 256, 16, 48
	return fixed + len(e.recordedPath) + perCount*(cap(e.nulls)+cap(e.nans)) + perBound*(cap(e.lower)+cap(e.upper))
}

// manifestKey is the key of a manifest in the cache. Entries inherit from the list, so that is a part of it.
type manifestKey struct {
	path, table string
	manifest
	isCounted bool // by the list, or as a part of the snapshot's total
}

func (t *loadedTable) entriesOf(ctx context.Context, s *snapshot, m manifest) ([]*entry, error) {
	path, err := t.locate(m.recordedPath)
	if err != nil {
		return nil, err
	}
	if m.isEncrypted {
		return nil, fault.InFile(errEncrypted, path)
	}
	isCounted := m.liveFiles >= 0 || s.files() > 0
	return cached(t.reader, manifestKey{path, t.metadata.UUID, m, isCounted}, func() ([]*entry, int, error) {
		data, _, err := t.reader.store.ReadFile(ctx, path)
		if err != nil {
			return nil, 0, err
		}
		// A manifest that was cut between two blocks still parses. Its recorded length may be stale, so a count decides if there is one.
		if !isCounted && int64(len(data)) < m.length {
			return nil, 0, fault.InFile(corrupt("the manifest has %d bytes, but %d are recorded", len(data), m.length), path)
		}
		entries, err := t.parseManifest(data, m)
		bytes := len(path)
		for _, e := range entries {
			bytes += e.footprint()
		}
		return entries, bytes, fault.InFile(err, path)
	})
}

func (t *loadedTable) parseManifest(data []byte, m manifest) (entries []*entry, err error) {
	var partitions *partitionReader
	err = eachRecord(data, func(header map[string][]byte, record *entryRecord) (err error) {
		if record.Status == statusDeleted {
			return nil
		}
		if partitions == nil {
			partitions, err = t.metadata.newPartitionReader(m.specIn(header), header["avro.schema"])
			if err != nil {
				return err
			}
		}
		e, err := m.entryOf(record)
		if err != nil {
			return err
		}
		entries = append(entries, e)
		e.partition, err = partitions.read(record.File.Partition)
		return err
	})
	if err == nil && m.liveFiles >= 0 && int64(len(entries)) != m.liveFiles {
		err = corrupt("the manifest has %s, but %d are recorded", fault.Counted(len(entries), "file"), m.liveFiles)
	}
	return entries, err
}

func (m manifest) specIn(header map[string][]byte) int {
	if m.specID >= 0 {
		return int(m.specID)
	}
	id, _ := strconv.Atoi(string(header["partition-spec-id"])) // without one, it is the first
	return id
}

func (m manifest) entryOf(record *entryRecord) (*entry, error) {
	f := &record.File
	e := &entry{
		RecordedFile: table.RecordedFile{Rows: f.Rows, Size: f.Size},
		recordedPath: f.Path, sequence: m.sequence, addedBy: m.addedBy,
		nulls: f.Nulls, nans: f.NaNs, lower: f.Lower, upper: f.Upper,
		content: f.Content, referenced: f.Referenced,
	}
	if record.SnapshotID != nil {
		e.addedBy = *record.SnapshotID
	}
	if record.Sequence != nil {
		e.sequence = *record.Sequence
	}
	isVector := f.Content == contentPositionDeletes && strings.EqualFold(f.Format, "puffin")
	switch {
	case f.Path == "" || f.Rows < 0:
		return nil, corrupt("an entry lacks its file's path or number of rows")
	case record.Sequence == nil && record.Status != statusAdded && m.sequence != 0:
		return nil, corrupt("the entry of %s lacks its sequence number", f.Path)
	case f.Content < contentData || f.Content > contentEqualityDeletes:
		e.refusal = unsupported("Iceberg files with the content %d are not supported", f.Content)
	case !isVector && !strings.EqualFold(f.Format, "orc") && !strings.EqualFold(f.Format, "parquet"):
		e.refusal = unsupported("Iceberg files in the format %q are not supported, only ORC and Parquet", fault.Shorten(f.Format))
	case len(f.KeyMetadata) > 0:
		e.refusal = unsupported("encrypted Iceberg files are not supported")
	case isVector && (f.Referenced == "" || f.BlobOffset == nil || f.BlobSize == nil):
		return nil, corrupt("the entry of a deletion vector in %s lacks its data file, its offset or its size", f.Path)
	case isVector:
		e.blob = &storage.Range{Offset: *f.BlobOffset, Length: *f.BlobSize}
	case f.Content == contentEqualityDeletes && len(f.EqualityIDs) == 0:
		return nil, corrupt("the entry of %s does not say which columns its equality deletes compare", f.Path)
	case f.Content == contentEqualityDeletes:
		slices.Sort(f.EqualityIDs)
		e.equalityIDs = slices.Compact(f.EqualityIDs)
	}
	return e, nil
}
