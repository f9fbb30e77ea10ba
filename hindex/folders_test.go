package hindex

import (
	"encoding/binary"
	"reflect"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/storage"
)

func TestFoldersAreStoredAsDocumented(t *testing.T) {
	const stored = "\x01\x03p=1\x04\x05\x06\x07\x01\x04link"
	want := []folder{{"p=1", storage.Identity{Size: 4, ModTime: 5, ChangeTime: 6, Inode: 7}, []string{"link"}}}
	var out encoder
	encodeFolders(&out, want)
	got := decodeFolders(&decoder{rest: stored})
	if string(out.data) != stored || !slices.EqualFunc(got, want, folder.equals) {
		t.Errorf("wrote %q, and read %v", out.data, got)
	}
}

func TestOnlyRecordedPlainFilesAreSparedALook(t *testing.T) {
	f := newFixture(t)
	definition := Definition{Name: "i", Column: []string{"id"}, Kind: defaultKind}
	definition.TrustsFolders = true
	w, err := f.store.Begin(f.ctx, f.registry(), nil, definition)
	check(t, err)
	recorded := storage.Identity{Size: 1, Inode: 7}
	for _, name := range []string{"link", "plain", "rewritten"} {
		check(t, w.Add(f.ctx, File{Path: name, Identity: recorded}, 0, nil))
	}
	w.RecordFolders([]storage.Listing{{Entries: []storage.Entry{
		{Name: "link", Identity: recorded, Link: true},
		{Name: "plain", Identity: recorded},
		{Name: "rewritten", Identity: storage.Identity{Size: 2, Inode: 7}},
		{Name: "unindexed", Identity: recorded},
	}}})
	check(t, w.Commit(f.ctx))
	ix, err := f.store.Open(f.ctx, f.registry().Find("i"))
	check(t, err)

	listing, _ := ix.Listing("")
	want := []storage.Entry{{Name: "link"}, {Name: "plain", Identity: recorded}, {Name: "rewritten"}, {Name: "unindexed"}}
	if !reflect.DeepEqual(listing.Entries, want) {
		t.Errorf("the listing is %+v", listing.Entries)
	}
}

func TestFoldersOfVersion2AreNotTrusted(t *testing.T) {
	f := newFixture(t)
	definition := Definition{Name: "i", Column: []string{"id"}, Kind: defaultKind}
	definition.TrustsFolders = true
	entry := &Entry{Definition: definition, id: "i-1", generation: 1, manifest: newFileName(1, manifestSuffix)}
	for version, isTrusted := range map[uint32]bool{2: false, 3: true} {
		manifest := encodeManifest(entry, nil, []folder{{path: "p=1"}}, Bookmark{})
		binary.LittleEndian.PutUint32(manifest[len(manifestMagic):], version)
		resealed := (&encoder{manifest[:len(manifest)-checksumSize]}).sealed()
		check(t, f.files.WriteFile(f.ctx, f.store.path(entry.id, entry.manifest), resealed))
		ix, err := f.store.readManifest(f.ctx, entry.id, entry.manifest)
		check(t, err)
		if _, isKnown := ix.Listing("p=1"); isKnown != isTrusted {
			t.Errorf("in version %d, the folder is known: %v", version, isKnown)
		}
	}
}
