package iceberg

import (
	"context"

	"github.com/minisql/minisql/internal/base/fault"
)

// manifest is what a manifest list says of a manifest. A count that is not known is -1.
type manifest struct {
	recordedPath      string
	length, liveFiles int64
	sequence, addedBy int64
	hasDeletes        bool
	specID            int64
	isEncrypted       bool
}

// listKey is the key of a manifest list in the cache.
type listKey struct {
	path, table string
	snapshot    int64
}

func (t *loadedTable) manifestsOf(ctx context.Context, s *snapshot) (manifests []manifest, err error) {
	if s.ManifestList == "" {
		if s.Manifests == nil {
			return nil, corrupt("snapshot %d has no manifest list", s.ID)
		}
		for _, path := range s.Manifests {
			manifests = append(manifests, manifest{recordedPath: path, length: -1, liveFiles: -1, specID: -1})
		}
		return manifests, nil
	}
	path, err := t.locate(s.ManifestList)
	if err != nil {
		return nil, err
	}
	return cached(t.reader, listKey{path, t.metadata.UUID, s.ID}, func() ([]manifest, int, error) {
		const bytesEach = 256
		data, _, err := t.reader.store.ReadFile(ctx, path)
		if err != nil {
			return nil, 0, err
		}
		err = eachRecord(data, func(_ map[string][]byte, record *map[string]any) error {
			manifests = append(manifests, manifestOf(*record))
			return nil
		})
		if err == nil {
			err = checkTotals(s, manifests)
		}
		return manifests, bytesEach * (1 + len(manifests)), fault.InFile(err, path)
	})
}

func manifestOf(record map[string]any) manifest {
	number := func(names ...string) int64 {
		for _, name := range names {
			switch n := record[name].(type) {
			case int32:
				return int64(n)
			case int64:
				return n
			}
		}
		return -1
	}
	m := manifest{
		length: number("manifest_length"), liveFiles: -1, specID: number("partition_spec_id"),
		sequence: max(0, number("sequence_number")), addedBy: number("added_snapshot_id"),
	}
	m.hasDeletes = number("content") > 0
	m.recordedPath, _ = record["manifest_path"].(string)
	key, _ := record["key_metadata"].([]byte)
	m.isEncrypted = len(key) > 0
	// Older writers have other names for these.
	added := number("added_files_count", "added_data_files_count")
	existing := number("existing_files_count", "existing_data_files_count")
	if added >= 0 && existing >= 0 {
		m.liveFiles = added + existing
	}
	return m
}

// checkTotals notices a manifest list that was cut between two blocks, since nothing records its length.
func checkTotals(s *snapshot, manifests []manifest) error {
	files := int64(0)
	for _, m := range manifests {
		if m.liveFiles < 0 {
			return nil
		}
		files += m.liveFiles
	}
	return s.checkFiles(files)
}

// checkFiles fails if the manifests have fewer files than the snapshot's summary counts.
func (s *snapshot) checkFiles(found int64) error {
	if found < s.files() {
		return corrupt("the manifests of snapshot %d lead to %s, but it has %d", s.ID, fault.Counted(found, "file"), s.files())
	}
	return nil
}
