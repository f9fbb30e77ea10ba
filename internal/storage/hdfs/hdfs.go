// Package hdfs is the store of Hadoop's file system, over its native protocol.
package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/colinmarc/hdfs/v2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// Driver serves hdfs:// URLs. It reads Hadoop's configuration at the first of them.
var Driver = storage.Driver{
	Schemes:   []string{"hdfs"},
	Traits:    storage.Traits{HighLatency: true, ConditionalWrites: true, PagedListings: true},
	Canonical: withDefaultCluster,
	New:       func(settings storage.Settings) storage.Store { return &store{settings: settings} },
}

type store struct {
	settings storage.Settings
	clusters sync.Map // of *cluster, by authority
}

// call runs an operation on the file with a URL. It may run several times.
func (s *store) call(ctx context.Context, url string, operation func(client *hdfs.Client, path string) error) error {
	authority, path, _ := strings.Cut(strings.TrimPrefix(url, "hdfs://"), "/")
	known, isKnown := s.clusters.Load(authority)
	if !isKnown {
		c, err := newCluster(authority, objects.TimeoutOf(s.settings))
		if err != nil {
			return fault.InFile(err, url)
		}
		known, _ = s.clusters.LoadOrStore(authority, c)
	}
	err := known.(*cluster).run(ctx, func(client *hdfs.Client) error { return operation(client, "/"+path) })
	return fault.InFile(err, url)
}

// entryOf tells versions apart by the inode too, since a file that replaces another can be given its time.
func entryOf(info fs.FileInfo) storage.Entry {
	if info.IsDir() {
		return storage.Entry{Name: info.Name(), Dir: true}
	}
	status := info.Sys().(*hdfs.FileStatus)
	version := fmt.Sprintf("%x-%x", status.GetFileId(), status.GetModificationTime())
	return storage.Entry{Name: info.Name(), Identity: storage.Identity{Size: info.Size(), ModTime: info.ModTime().UnixNano(), ETag: version}}
}

func (s *store) List(ctx context.Context, dir string, options storage.ListOptions) (entries []storage.Entry, _ error) {
	var infos []fs.FileInfo
	err := s.call(ctx, dir, func(client *hdfs.Client, path string) error {
		folder, err := client.Open(path)
		if err != nil {
			return err
		}
		if !folder.Stat().IsDir() {
			return syscall.ENOTDIR
		}
		infos, err = folder.Readdir(0)
		return err
	})
	if err != nil {
		return nil, err
	}
	entries = []storage.Entry{}
	for _, info := range infos {
		isUnwanted := options.Only != nil && options.OnlyIf == "" && (!info.IsDir() || !slices.Contains(options.Only, info.Name()))
		if !isUnwanted && (options.Skip == nil || !options.Skip(info.Name())) {
			entries = append(entries, entryOf(info))
		}
	}
	slices.SortFunc(entries, storage.ByName)
	if options.Paging != nil {
		const usualPage = 1000 // dfs.ls.limit
		options.Paging.OnePage = len(infos) < usualPage
	}
	return entries, nil
}

func (s *store) Stat(ctx context.Context, url string) (entry storage.Entry, _ error) {
	err := s.call(ctx, url, func(client *hdfs.Client, path string) error {
		info, err := client.Stat(path)
		if err == nil {
			entry = entryOf(info)
			entry.Name = ""
		}
		return err
	})
	return entry, err
}

func refuseErasureCoding(info fs.FileInfo) error {
	if info.Sys().(*hdfs.FileStatus).GetEcPolicy() == nil {
		return nil
	}
	return fault.New(fault.ErrUnsupported, "erasure coding is not supported; use a folder whose files are replicated")
}

var errReplaced = errors.New("the file was replaced")

// read gives a part of a file, or all if r is nil. It fails with errReplaced unless that is of the wanted version, or of any one.
func read(client *hdfs.Client, path string, r *storage.Range, want storage.Identity) (data []byte, opened storage.Identity, _ error) {
	file, err := client.Open(path)
	if err != nil {
		return nil, opened, err
	}
	defer file.Close()
	opened = entryOf(file.Stat()).Identity
	switch {
	case want != storage.Identity{} && !objects.IsVersion(want, opened.Size, opened.ETag):
		return nil, opened, errReplaced
	case file.Stat().IsDir():
		return nil, opened, syscall.EISDIR
	case r == nil:
		r = &storage.Range{Length: opened.Size}
	}
	if err := refuseErasureCoding(file.Stat()); err != nil {
		return nil, opened, err
	}
	data = make([]byte, max(0, min(r.End(), opened.Size)-r.Offset))
	if len(data) == 0 {
		return data, opened, nil
	}
	_, failure := file.ReadAt(data, r.Offset)
	// The client has asked for the blocks by the file's name, which may have led to another file by then.
	now, err := client.Stat(path)
	switch {
	case err != nil:
		return nil, opened, err
	case !opened.Same(entryOf(now).Identity):
		return nil, opened, errReplaced
	case errors.Is(failure, io.EOF):
		return nil, opened, io.ErrUnexpectedEOF
	default:
		return data, opened, failure
	}
}

func (s *store) Open(ctx context.Context, url string, want storage.Identity) (storage.File, error) {
	return objects.Open(ctx, url, want, func(ctx context.Context, r storage.Range) (data []byte, _ error) {
		err := s.call(ctx, url, func(client *hdfs.Client, path string) (err error) {
			data, _, err = read(client, path, &r, want)
			if errors.Is(err, errReplaced) || want != (storage.Identity{}) && errors.Is(err, fs.ErrNotExist) {
				return storage.Changed(url)
			}
			return err
		})
		return data, err
	}), nil
}

func (s *store) ReadFile(ctx context.Context, url string) (data []byte, version string, _ error) {
	err := s.call(ctx, url, func(client *hdfs.Client, path string) (err error) {
		const mostReads = 50 // of a registry that rivals keep replacing
		for range mostReads {
			var opened storage.Identity
			data, opened, err = read(client, path, nil, storage.Identity{})
			version = opened.ETag
			if !errors.Is(err, errReplaced) {
				return err
			}
		}
		return storage.Changed(url)
	})
	return data, version, err
}

func (*store) Map(url string) ([]byte, func() error, error) {
	return nil, nil, fault.InFile(errors.ErrUnsupported, url)
}

func (s *store) Remove(ctx context.Context, url string) error {
	return s.call(ctx, url, removeIfThere)
}

func removeIfThere(client *hdfs.Client, path string) error {
	if err := client.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
