package hindex

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/storage/local"
)

func TestWritersCarryUnknownEntriesThrough(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	store := NewStore(local.Store{}, dir, resolveTestKind)
	longer := &Entry{Definition: Definition{Name: "longer", Column: []string{"c"}, Kind: defaultKind}, id: "longer-1"}
	longer.manifest = newFileName(1, manifestSuffix)
	withNewField := decodeEnvelope(&decoder{rest: longer.encoded()})
	if withNewField.index(resolveTestKind) == nil {
		t.Fatal("an entry cannot be read back")
	}
	ofOtherKind := withNewField
	ofOtherKind.kind = "btree"
	if ofOtherKind.index(resolveTestKind) != nil {
		t.Error("an entry of an unknown kind was read")
	}
	withNewField.body += "\x01"
	later := []envelope{{"btree", "later-1", "later", "\xff"}, withNewField, {"view", "", "v", "SELECT 1"}}
	// Its generation makes it garbage in the folder of any index that is not listed.
	file := filepath.Join(dir, "later-1.index", newFileName(0, segmentSuffix))
	for _, err := range []error{
		store.files.WriteFile(ctx, file, nil),
		store.change(ctx, func(r *Registry) error { r.others = later; return nil }),
		store.change(ctx, func(r *Registry) error { r.retire("later-2"); return nil }),
		store.Sweep(ctx),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	r, err := NewStore(local.Store{}, dir, resolveTestKind).Registry(ctx)
	if err != nil || len(r.Entries) != 0 || !slices.Equal(r.others, later) || !slices.Equal(r.Unknown(), []string{"later", "longer"}) {
		t.Fatalf("got %+v, %v", r, err)
	}
	if _, err := os.Stat(file); err != nil || r.freeID("longer") == longer.id {
		t.Errorf("an unknown index lost its folder: %v", err)
	}
}
