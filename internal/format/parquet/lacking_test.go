package parquet

import (
	"fmt"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func TestADictionaryRulesOutThePagesThatUseIt(t *testing.T) {
	type row struct {
		ID   int64  `parquet:"id,dict"`
		Name string `parquet:"name,dict"`
	}
	var rows []row
	for id := range int64(4 * stride) {
		rows = append(rows, row{1_000_003 * id, fmt.Sprint("n", id%100)})
	}
	// The ids fill their dictionary in the third row group.
	f := must(openBytes(written(rows, library.DictionaryMaxBytes(8*25_000), library.PageBufferSize(4000))))
	all := []int{0, 1, 2, 3}
	for _, test := range []struct {
		column int
		value  types.Value
		want   []int
	}{
		{0, types.Value{Int: rows[5].ID}, nil},
		{0, types.Value{Int: rows[35_000].ID}, []int{0, 1}},
		{1, types.Value{Text: "n99"}, nil},
		{1, types.Value{Text: "n"}, all},
	} {
		s, c := must(f.OpenStripe(f.source, 0, nil)), f.root.Children[test.column]
		if got := must(s.GroupsLacking(c, []types.Value{test.value}, all)); !s.HasFilters(c) || !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %v", test, got)
		}
		f.source.read = 0
		var v vector.Vector
		must(0, must(s.Reader(c, nil)).Read(&v, 0, 1, nil))
		if f.source.read > 10_000 {
			t.Errorf("%+v: the dictionary was read again, in %d bytes", test, f.source.read)
		}
	}
}
