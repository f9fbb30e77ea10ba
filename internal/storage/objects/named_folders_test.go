package objects

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/storage"
)

func counted(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s%03d", prefix, i))
	}
	return names
}

func TestAListingEndsAtTheFolderThatMakesItNeedless(t *testing.T) {
	for _, test := range []struct {
		names             []string
		entries, requests int
	}{
		{append(counted("part-", 500), "_log/a"), 1, 1},
		{append(counted("2024", 500), "_log/a"), 1, 2},
		{append(counted("2024", 500), ".first/a", "_log/a"), 2, 2},
		{append(counted(".first/", 500), "_log/a"), 2, 2},
		{counted("part-", 9), 9, 1},
	} {
		m := newMock(t, newListedBucket(test.names, 10).answer)
		entries, err := m.lister.List(t.Context(), listedPath, "t", storage.ListOptions{Only: []string{".first", "_log"}, OnlyIf: "_log"})
		if len(entries) != test.entries || err != nil {
			t.Errorf("%s: got %v and %v", test.names[0], entries, err)
		}
		m.requests.want(t, int64(test.requests))
	}
}

func TestALongListingAsksOnceForAFolderThatItHasNotPassed(t *testing.T) {
	for prefix, more := range map[string]int64{"part-": 0, "2024": 1} {
		m := newMock(t, newListedBucket(append(counted(prefix, 25), "_log"), 10).answer)
		_, err := m.lister.List(t.Context(), listedPath, "t", storage.ListOptions{})
		must(t, err)
		plain := m.requests.Swap(0)
		entries, err := m.lister.List(t.Context(), listedPath, "t", storage.ListOptions{Only: []string{"_log"}, OnlyIf: "_log"})
		if len(entries) != 26 || err != nil {
			t.Errorf("%s: got %v and %v", prefix, entries, err)
		}
		m.requests.want(t, plain+more)
	}
}

func TestAListingFromANameSkipsThePagesBeforeIt(t *testing.T) {
	m := newMock(t, newListedBucket(counted("v", 500), 10).answer)
	entries, err := m.lister.List(t.Context(), listedPath, "t", storage.ListOptions{From: "v480"})
	if len(entries) != 20 || entries[0].Name != "v480" || err != nil {
		t.Errorf("got %v and %v", entries, err)
	}
	m.requests.want(t, 2)
}
