package table

import (
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/storage/local"
)

func TestPathsAbove(t *testing.T) {
	for dir, want := range map[string][]string{"/": nil, "/a/b": {"/a", "/"}, "s3://b": nil, "s3://b/w/t": {"s3://b/w", "s3://b"}} {
		if got := pathsAbove(dir); !slices.Equal(got, want) {
			t.Errorf("above %s are %q", dir, got)
		}
	}
}

func TestRemoteFoldersThatAreAskedAbout(t *testing.T) {
	c := NewReader(local.Store{}, "s3://b/w", 1)
	for dir, want := range map[string]string{
		"s3://b/w/s.db/t":     "",
		"s3://b/w/s.db/t/a/b": "s3://b/w/s.db/t/a s3://b/w/s.db/t",
		"s3://b/w/s.db/k=1":   "s3://b/w/s.db s3://b/w s3://b",
		"s3://b/w/s/t":        "s3://b/w/s s3://b/w s3://b",
		"s3://b/s.db/t":       "s3://b/s.db s3://b",
	} {
		if got := strings.Join(c.worthAsking(dir), " "); got != want {
			t.Errorf("above %s: %q, want %q", dir, got, want)
		}
	}
}
