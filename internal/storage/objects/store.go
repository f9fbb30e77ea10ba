package objects

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Bucket makes single requests, with no retries. An answer other than success is a *Refusal.
// An object's version is the ETag of its identity.
type Bucket interface {
	ReadPage(context.Context, Query) (Page, error)
	Head(ctx context.Context, key string) (storage.Entry, error)
	// Get reads all of an object if r is nil, and any version of it if that is empty.
	Get(ctx context.Context, key string, r *storage.Range, version string) (Download, error)
	// Put writes an object in place of a version, or of none if that is empty, or of anything if it is nil. A false condition is a 412.
	Put(ctx context.Context, key string, data []byte, version *string) error
	Delete(ctx context.Context, key string) error
}

// Traits are those of NewStore's stores.
var Traits = storage.Traits{HighLatency: true, ConditionalWrites: true, PagedListings: true}

// NewStore returns the store of a service that always honours conditions. open gets the part of a URL that names a bucket.
func NewStore(open func(name string) (Bucket, error)) storage.Store { return &store{open: open} }

type store struct {
	open    func(name string) (Bucket, error)
	buckets sync.Map // of *openBucket, by name
}

type openBucket struct {
	Bucket
	lister *Lister
}

// bucketOf remembers no failure, since the user may log in meanwhile.
func (s *store) bucketOf(path string) (_ *openBucket, key string, _ error) {
	_, rest, _ := strings.Cut(path, "://")
	name, key, _ := strings.Cut(rest, "/")
	known, isKnown := s.buckets.Load(name)
	if !isKnown {
		b, err := s.open(name)
		if err != nil {
			return nil, "", fault.InFile(err, path)
		}
		readPage := func(ctx context.Context, q Query) (page Page, _ error) {
			err := retried(ctx, func() (err error) {
				page, err = b.ReadPage(ctx, q)
				return err
			})
			if err == nil && page.Token != "" && page.Token == q.Token {
				err = errors.New("the object store's listing does not lead on to its next page")
			}
			return page, err
		}
		known, _ = s.buckets.LoadOrStore(name, &openBucket{b, NewLister(readPage)})
	}
	return known.(*openBucket), key, nil
}

func (s *store) send(ctx context.Context, path string, request func(b Bucket, key string) error) error {
	b, key, err := s.bucketOf(path)
	switch {
	case err != nil:
		return err
	case key == "":
		return fault.InFile(&Refusal{Status: http.StatusNotFound}, path)
	default:
		return fault.InFile(retried(ctx, func() error { return request(b, key) }), path)
	}
}

func (s *store) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	b, key, err := s.bucketOf(dir)
	if err != nil {
		return nil, err
	}
	return b.lister.List(ctx, dir, key, options)
}

func (s *store) Stat(ctx context.Context, path string) (entry storage.Entry, _ error) {
	err := s.send(ctx, path, func(b Bucket, key string) (err error) {
		entry, err = b.Head(ctx, key)
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		return entry, err
	}
	_, err = s.List(ctx, path, storage.ListOptions{FoldersOnly: true})
	return storage.Entry{Dir: err == nil}, err
}

func (s *store) get(ctx context.Context, path string, r *storage.Range, version string) (got Download, _ error) {
	err := s.send(ctx, path, func(b Bucket, key string) (err error) {
		got, err = b.Get(ctx, key, r, version)
		return err
	})
	return got, err
}

func (s *store) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	return Open(ctx, path, want, func(ctx context.Context, r storage.Range) ([]byte, error) {
		got, err := s.get(ctx, path, &r, want.ETag)
		pastEnd := hasStatus(err, http.StatusRequestedRangeNotSatisfiable)
		switch {
		case want != storage.Identity{} && (pastEnd || hasStatus(err, http.StatusPreconditionFailed) || errors.Is(err, fs.ErrNotExist)):
			return nil, storage.Changed(path)
		case pastEnd:
			return nil, nil
		case err != nil:
			return nil, err
		default:
			return got.Data, got.Check(path, r, want)
		}
	}), nil
}

func (s *store) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	got, err := s.get(ctx, path, nil, "")
	return got.Data, got.Version, err
}

func (*store) Map(path string) ([]byte, func() error, error) {
	return nil, nil, fault.InFile(errors.ErrUnsupported, path)
}

func (s *store) WriteFile(ctx context.Context, path string, data []byte) error {
	return s.send(ctx, path, func(b Bucket, key string) error { return b.Put(ctx, key, data, nil) })
}

func (*store) Lock(context.Context, string) (func(), error) { return func() {}, nil }

// Swap takes lasting throttling for a rival, since Google allows one write a second to an object.
func (s *store) Swap(ctx context.Context, path string, data []byte, version string) error {
	err := s.send(ctx, path, func(b Bucket, key string) error { return b.Put(ctx, key, data, &version) })
	isDeleted := version != "" && errors.Is(err, fs.ErrNotExist)
	if isDeleted || hasStatus(err, http.StatusPreconditionFailed) || hasStatus(err, http.StatusTooManyRequests) {
		return fault.InFile(storage.ErrConflict, path)
	}
	return err
}

func (s *store) Remove(ctx context.Context, path string) error {
	err := s.send(ctx, path, func(b Bucket, key string) error { return b.Delete(ctx, key) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// PageOf makes the answer to q from the objects and the folders that a store has listed, by their whole keys.
// It drops q.After, since most services begin with that key where S3 begins past it.
func PageOf(q Query, files, folders []storage.Entry, token string) (Page, error) {
	page := Page{Token: token, Sorted: slices.IsSortedFunc(files, storage.ByName) && slices.IsSortedFunc(folders, storage.ByName)}
	page.Keys = append(files, folders...)
	for i, key := range page.Keys {
		name, isInside := strings.CutPrefix(key.Name, q.Prefix)
		if !isInside {
			return page, fault.New(fault.ErrStorage, "the object store listed the key %q, which is not in this folder", key.Name)
		}
		page.Keys[i].Name = name
	}
	if page.Sorted && len(files) > 0 && len(folders) > 0 {
		slices.SortFunc(page.Keys, storage.ByName)
	}
	for q.After != "" && len(page.Keys) > 0 && page.Keys[0].Name == q.After {
		page.Keys = page.Keys[1:]
	}
	return page, nil
}
