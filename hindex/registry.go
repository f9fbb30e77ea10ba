package hindex

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/storage"
)

// Registry lists the indexes of a store at one moment. Replacing its file is what commits a change.
type Registry struct {
	Entries []*Entry // in order of name
	// Damage is set if the file is damaged or missing, and Entries were recovered from the manifests.
	Damage error

	// others are the declarations, and the entries that are no indexes or none that this release can use.
	// Writers carry them through.
	others []envelope
	// retired has, for each stem, the highest ID that was dropped. No ID up to it is used again, so the
	// files of those not listed are garbage to any writer, and a slow clean-up cannot hit a new index.
	retired []string
	// lost are the IDs of indexes whose manifests are damaged as well as the registry.
	lost    []string
	version string
	// unrecognized is the file's content if that does not even begin as a registry does.
	unrecognized []byte
}

// Find returns the index with the given name, or nil.
func (r *Registry) Find(name string) *Entry {
	return r.first(func(e *Entry) bool { return strings.EqualFold(e.Name, name) })
}

func (r *Registry) byID(id string) *Entry { return r.first(func(e *Entry) bool { return e.id == id }) }

func (r *Registry) isListed(id string) bool {
	return r.byID(id) != nil || slices.ContainsFunc(r.others, func(e envelope) bool { return e.id == id })
}

// Unknown returns the names of the indexes that only a later release can use.
func (r *Registry) Unknown() (names []string) {
	for _, other := range r.others {
		if other.id != "" {
			names = append(names, other.name)
		}
	}
	return names
}

func (r *Registry) first(wanted func(*Entry) bool) *Entry {
	if at := slices.IndexFunc(r.Entries, wanted); at >= 0 {
		return r.Entries[at]
	}
	return nil
}

// Has reports whether entry is still the current generation of its index.
func (r *Registry) Has(entry *Entry) bool {
	current := r.byID(entry.id)
	return current != nil && current.manifest == entry.manifest
}

// Exists reports whether anything was ever committed to the store.
func (r *Registry) Exists() bool { return r.version != "" || r.Damage != nil }

// IsLost reports whether an index of that name seems to have lost every copy of its definition.
func (r *Registry) IsLost(name string) bool { return r.lostID(name) != "" }

func (r *Registry) lostID(name string) string {
	if at := slices.IndexFunc(r.lost, func(id string) bool { return strings.HasPrefix(id, stem(name)+"-") }); at >= 0 {
		return r.lost[at]
	}
	return ""
}

// freeID returns the ID that a new index of that name gets. It stays the same until then, so
// an interrupted build and the tasks of a distributed one find each other's segments.
func (r *Registry) freeID(name string) string {
	for n := r.highestRetired(stem(name)) + 1; ; n++ {
		id := stem(name) + "-" + strconv.Itoa(n)
		if !r.isListed(id) && !slices.Contains(r.lost, id) {
			return id
		}
	}
}

func (r *Registry) highestRetired(wanted string) (highest int) {
	for _, id := range r.retired {
		if stem, number := splitID(id); stem == wanted {
			highest = max(highest, number)
		}
	}
	return highest
}

func (r *Registry) isRetired(id string) bool {
	stem, number := splitID(id)
	return !r.isListed(id) && number <= r.highestRetired(stem)
}

// retire takes an index off the list for good.
func (r *Registry) retire(id string) {
	r.Entries = slices.DeleteFunc(r.Entries, func(e *Entry) bool { return e.id == id })
	if r.isRetired(id) {
		return
	}
	stem, _ := splitID(id)
	r.retired = slices.DeleteFunc(r.retired, func(lower string) bool { return strings.HasPrefix(lower, stem+"-") })
	r.retired = append(r.retired, id)
}

func (s *Store) registryPath() string { return storage.Join(s.dir, registryName) }

// Registry reads the current list of indexes. It writes nothing and waits for no writer.
func (s *Store) Registry(ctx context.Context) (*Registry, error) {
	r, err := s.readRegistry(ctx)
	if IsDamage(err) {
		r, err = s.recover(ctx, r, err)
	}
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	isNew := r != s.latest
	s.latest = r
	s.mutex.Unlock()
	if isNew {
		s.closeUnless(r.Has)
	}
	return r, nil
}

// LastRegistry returns the one that was read last, or nil. It may be out of date.
func (s *Store) LastRegistry() *Registry {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.latest
}

func (s *Store) readRegistry(ctx context.Context) (*Registry, error) {
	data, version, err := s.files.ReadFile(ctx, s.registryPath())
	r := &Registry{version: version}
	if err != nil {
		return r, err
	}
	s.mutex.Lock()
	latest := s.latest
	s.mutex.Unlock()
	if latest != nil && latest.Damage == nil && latest.version == version {
		return latest, nil
	}
	if len(data) == 0 || !beginsAs(data, registryMagic) {
		r.unrecognized = append([]byte{}, data...)
	}
	in, err := unseal(s.registryPath(), data, registryMagic)
	if err != nil {
		return r, err
	}
	for range in.count() {
		if entry, other := s.decodeEntry(in); entry != nil {
			r.Entries = append(r.Entries, entry)
		} else {
			r.others = append(r.others, other)
		}
	}
	r.retired = in.texts()
	return r, in.finish(s.registryPath())
}

// recover lists the newest sound manifest of each index. That cannot change an answer,
// since a manifest is trusted only for the files whose identity it has. Declarations come from their copies.
func (s *Store) recover(ctx context.Context, read *Registry, damage error) (*Registry, error) {
	r := &Registry{version: read.version, unrecognized: read.unrecognized}
	files, err := s.list(ctx, s.dir)
	if err != nil {
		return r, err
	}
	declarations, err := s.readCopies(ctx, files)
	for _, d := range declarations {
		r.others = append(r.others, d.envelope())
	}
	for _, file := range files {
		if id, isIndex := idOfFolder(file); isIndex && err == nil {
			err = s.recoverIndex(ctx, r, id)
		}
	}
	isUnused := len(r.Entries)+len(r.lost)+len(r.others) == 0
	if err != nil || isUnused && errors.Is(damage, fs.ErrNotExist) {
		return r, err
	}
	if isUnused && r.unrecognized != nil {
		return r, s.errForeignRegistry()
	}
	// The first index may have been committed since the registry was found missing.
	if again, err := s.readRegistry(ctx); err == nil {
		return again, nil
	}
	r.Damage = damage
	slices.SortFunc(r.Entries, byName)
	return r, nil
}

func (s *Store) recoverIndex(ctx context.Context, r *Registry, id string) error {
	files, err := s.list(ctx, s.folder(id))
	var newest *Entry
	hasManifest := false
	for _, file := range files {
		if !isIndexFile(file.Name) || !strings.HasSuffix(file.Name, manifestSuffix) {
			continue
		}
		ix, err := s.readManifest(ctx, id, file.Name)
		if err != nil && !IsDamage(err) {
			return err
		}
		hasManifest = true
		if err == nil && (newest == nil || ix.generation > newest.generation) {
			newest = ix.Entry
		}
	}
	if newest != nil && r.Find(newest.Name) == nil {
		r.Entries = append(r.Entries, newest)
	} else if hasManifest {
		r.lost = append(r.lost, id)
	}
	return err
}

func byName(a, b *Entry) int { return strings.Compare(a.Name, b.Name) }

// list takes a missing folder for an empty one.
func (s *Store) list(ctx context.Context, dir string) ([]storage.Entry, error) {
	entries, err := s.files.List(ctx, dir, storage.ListOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, err
}

func (s *Store) listIDs(ctx context.Context) (ids []string, err error) {
	entries, err := s.list(ctx, s.dir)
	for _, entry := range entries {
		if id, ok := idOfFolder(entry); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}
