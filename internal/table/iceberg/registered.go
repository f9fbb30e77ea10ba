package iceberg

import (
	"bytes"
	"context"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// A table that is dropped and made again may have a metadata file at the same path, so the path alone never validates a cache entry.

// registeredVersion reads the metadata file that a catalog names. Its paths hold as they are recorded.
func (r *reader) registeredVersion(ctx context.Context, registered *table.Registration) (version tableVersion, err error) {
	version.file = registered.MetadataFile
	switch {
	case registered.Metadata != nil:
		version.metadata, err = r.sentMetadata(version.file, registered.Metadata)
	case storage.TraitsOf(version.file).HighLatency:
		version.metadata, err = r.remoteMetadata(ctx, version.file)
	default:
		version.metadata, err = r.mountedMetadata(ctx, version.file)
	}
	if storage.IsMissing(err) {
		// A later commit may just have removed it, and then the catalog has another answer by now.
		err = fault.New(fault.ErrChanged, "the catalog names this as the table's current metadata file, but it does not exist")
	}
	return version, fault.InFile(err, version.file)
}

// sentKey is the cache key of a sentEntry.
type sentKey struct{ path string }

type sentEntry struct {
	content  []byte
	metadata *metadata
}

func (r *reader) sentMetadata(path string, content []byte) (*metadata, error) {
	kept, _ := r.cache.Get(sentKey{path})
	if known, isKnown := kept.(sentEntry); isKnown && bytes.Equal(known.content, content) {
		return known.metadata, nil
	}
	m, footprint, err := decodeMetadata(content, false)
	if err != nil {
		return nil, err
	}
	r.cache.Put(sentKey{path}, sentEntry{bytes.Clone(content), m}, footprint+len(content))
	return m, nil
}

func (r *reader) mountedMetadata(ctx context.Context, path string) (*metadata, error) {
	entry, err := r.store.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	return r.metadataIn(ctx, metadataFile{Path: path, Identity: entry.Identity})
}

// remoteKey is the cache key of a remoteEntry.
type remoteKey struct{ path string }

type remoteEntry struct {
	identity storage.Identity
	metadata *metadata
}

// remoteMetadata takes one request, which reads the file or validates its cache entry.
func (r *reader) remoteMetadata(ctx context.Context, path string) (*metadata, error) {
	kept, _ := r.cache.Get(remoteKey{path})
	if known, isKnown := kept.(remoteEntry); isKnown {
		entry, err := r.store.Stat(ctx, path)
		if err != nil {
			return nil, err
		}
		if known.identity.Same(entry.Identity) {
			return known.metadata, nil
		}
	}
	data, etag, err := r.store.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	m, footprint, err := decodeMetadata(data, isGzipped(path))
	if err == nil && etag != "" {
		r.cache.Put(remoteKey{path}, remoteEntry{storage.Identity{Size: int64(len(data)), ETag: etag}, m}, footprint)
	}
	return m, err
}
