package acid

import (
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

func TestAcidFoldersThatMakeAPartition(t *testing.T) {
	for listed, want := range map[string]string{
		"base_0000003_v0000008 base_0000003_v0000009":                                 "base_0000003_v0000009",
		"base_0000002_v0000009 base_0000003 delta_0000003_0000003":                    "base_0000003",
		"base_0000001 delta_0000002_0000002_0000 delta_0000002_0000002_0001":          "base_0000001 delta_0000002_0000002_0000 delta_0000002_0000002_0001",
		"base_0000001 delta_0000002_0000002 delta_0000002_0000002_0001":               "base_0000001 delta_0000002_0000002",
		"base_0000001 delete_delta_0000003_0000003_0000 delta_0000002_0000003_v00007": "base_0000001 delta_0000002_0000003_v00007 delete_delta_0000003_0000003_0000",
	} {
		var entries []storage.Entry
		for name := range strings.FieldsSeq(listed) {
			entries = append(entries, storage.Entry{Name: name, Dir: true})
		}
		c, err := lister{Request: new(table.Request)}.choose(t.Context(), "t", entries)
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, folder := range c.current {
			names = append(names, folder.entry.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("of %s\n got %s\nwant %s", listed, got, want)
		}
	}
}
