package storage

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

// place is a new folder in a store.
type place struct {
	*testing.T
	Store
	dir string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, words ...string) {
	t.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(err.Error(), word) }) {
		t.Fatalf("got %v, want %v with %q", err, kind, words)
	}
}

func (p place) path(name string) string { return Join(p.dir, name) }

// write makes files that hold their own names.
func (p place) write(names ...string) {
	p.Helper()
	var group errgroup.Group
	group.SetLimit(RemoteParallelism)
	for _, name := range names {
		group.Go(func() error { return p.WriteFile(p.Context(), p.path(name), []byte(name)) })
	}
	must(p.T, group.Wait())
}
