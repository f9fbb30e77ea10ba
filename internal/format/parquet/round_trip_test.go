package parquet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// A record prints as its JSON does.
type record struct {
	Plain   int64     `parquet:"plain,plain"      json:"plain"`
	Delta   int64     `parquet:"delta,delta"      json:"delta"`
	Narrow  int32     `parquet:"narrow,delta"     json:"narrow"`
	Coded   *int32    `parquet:"coded,dict"       json:"coded"`
	Split   float64   `parquet:"split,split"      json:"split"`
	Flag    *bool     `parquet:"flag"             json:"flag"`
	Text    string    `parquet:"text,plain"       json:"text"`
	Lengths *string   `parquet:"lengths"          json:"lengths"`
	Shared  string    `parquet:"shared,delta"     json:"shared"`
	Word    *string   `parquet:"word,dict"        json:"word"`
	Grid    [][]int32 `parquet:"grid,list"        json:"grid"`
	Parts   []part    `parquet:"parts"            json:"parts"`
	Inner   *part     `parquet:"inner"            json:"inner"`
}

type part struct {
	Name *string `parquet:"name,dict" json:"name"`
	Tags []int64 `parquet:"tags"      json:"tags"`
}

func sometimes[T any](random *rand.Rand, value T) *T {
	if random.IntN(4) == 0 {
		return nil
	}
	return &value
}

func few[T any](random *rand.Rand, next func() T) []T {
	list := []T{}
	for range random.IntN(4) {
		list = append(list, next())
	}
	return list
}

func randomRecords(random *rand.Rand, n int) (records []record) {
	word := func() string { return strings.Repeat("é", random.IntN(3)) + fmt.Sprint(random.IntN(n)) }
	newPart := func() part { return part{sometimes(random, word()), few(random, random.Int64)} }
	for range n {
		records = append(records, record{
			random.Int64(), int64(random.Uint64()), int32(random.Uint32()), sometimes(random, random.Int32N(9)),
			float64(random.IntN(1000)) + 0.5, sometimes(random, random.IntN(2) == 0),
			word(), sometimes(random, word()), word(), sometimes(random, word()),
			few(random, func() []int32 { return few(random, random.Int32) }), few(random, newPart), sometimes(random, newPart()),
		})
	}
	return records
}

func written[T any](rows []T, options ...library.WriterOption) []byte {
	var out bytes.Buffer
	writer := library.NewGenericWriter[T](&out, options...)
	for some := range slices.Chunk(rows, 10) {
		must(writer.Write(some))
	}
	must(0, writer.Close())
	return out.Bytes()
}

func (f *openFile) dropOffsetIndexes() {
	for _, group := range f.Contents.(*tail).stripes {
		for i := range group.chunks {
			group.chunks[i].offsetIndex.Length = 0
		}
	}
}

func TestRowsComeBackFromAnywhereInAFile(t *testing.T) {
	const rows = 600
	all := []compress.Codec{&library.Uncompressed, &library.Snappy, &library.Gzip, &library.Zstd, &library.Brotli, &library.Lz4Raw}
	for seed := range 4 * len(all) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		records := randomRecords(random, rows)
		f := must(openBytes(written(records, library.Compression(all[seed/4]), library.DataPageVersion(1+seed%2),
			library.PageBufferSize(200+random.IntN(4000)), library.DictionaryMaxBytes(int64(100+random.IntN(6000))))))
		if seed%4 >= 2 {
			f.dropOffsetIndexes()
		}
		reader := must(f.readerOf(0, f.root, nil))
		var v vector.Vector
		for turn := range 20 {
			first, n, picked := randomRead(random, rows, turn)
			must(0, reader.Approach(int64(random.IntN(rows))))
			if err := reader.Read(&v, int64(first), n, picked); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			var want []string
			for i, r := range records[first : first+n] {
				if picked == nil || slices.Contains(picked, int32(i)) {
					want = append(want, string(must(json.Marshal(r))))
				}
			}
			if got := textsOf(&v); !slices.Equal(got, want) {
				t.Fatalf("seed %d, %d rows from %d: got %.600s, want %.600s", seed, n, first, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	}
}

func randomRead(random *rand.Rand, rows, turn int) (first, n int, picked []int32) {
	if turn == 0 {
		return 0, rows, nil
	}
	first = random.IntN(rows)
	n = 1 + random.IntN(rows-first)
	for row := 0; turn%2 == 0 && row < n; row += 1 + random.IntN(40) {
		picked = append(picked, int32(row))
	}
	return first, n, picked
}

type numbered struct {
	ID   int64   `parquet:"id,plain"`
	List []int64 `parquet:"list"`
}

func numberedRows(n int) (rows []numbered) {
	for id := range int64(n) {
		rows = append(rows, numbered{id, []int64{id}})
	}
	return rows
}

func TestALookupReadsOnlyItsPage(t *testing.T) {
	const rows, pageSize = 50_000, 40_000
	data := written(numberedRows(rows), library.PageBufferSize(pageSize))
	for _, test := range []struct {
		column   int
		hasIndex bool
		want     string
	}{{0, true, "45678"}, {0, false, "45678"}, {1, true, "[45678]"}} {
		f := must(openBytes(data))
		if !test.hasIndex {
			f.dropOffsetIndexes()
		}
		f.source.read = 0
		var v vector.Vector
		must(0, must(f.readerOf(0, f.root.Children[test.column], nil)).Read(&v, 45_000, 4096, []int32{678}))
		if got := textsOf(&v); !slices.Equal(got, []string{test.want}) || f.source.read > pageSize*5/4 {
			t.Errorf("%+v: got %s from %d bytes", test, got, f.source.read)
		}
	}
}

func TestBatchesShrinkToTheirRoom(t *testing.T) {
	type texts struct {
		Plain string   `parquet:"plain,plain"`
		Coded string   `parquet:"coded,dict"`
		Fixed [99]byte `parquet:"fixed"`
		List  []int64  `parquet:"list"`
	}
	const rows, roomBytes = 200, 5000
	var records []texts
	for i := range rows {
		text := fmt.Sprint(strings.Repeat("a", 300), i)
		records = append(records, texts{text, text, [99]byte{byte(i)}, slices.Repeat([]int64{int64(i)}, 30)})
	}
	f := must(openBytes(written(records)))
	for _, c := range f.root.Children {
		var whole, v vector.Vector
		must(0, must(f.readerOf(0, c, nil)).Read(&whole, 0, rows, nil))
		room := &format.Room{Bytes: roomBytes}
		reader := must(f.readerOf(0, c, room))
		var got []string
		err := room.Batches(0, rows, rows, func(first int64, n int) error {
			if err := reader.Read(&v, first, n, nil); err != nil {
				return err
			}
			got = append(got, textsOf(&v)...)
			if v.Dict != nil || v.Footprint(0, n) > 2*roomBytes {
				return errors.New("too much is held")
			}
			return nil
		})
		if err != nil || !slices.Equal(got, textsOf(&whole)) {
			t.Errorf("%s: got %d rows and %v", c.Type, len(got), err)
		}
	}
}

func TestAScanGetsCodes(t *testing.T) {
	f := must(openBytes(written([]part{{Name: new("a")}, {}, {Name: new("a")}})))
	var v vector.Vector
	must(0, must(f.readerOf(0, f.root.Children[0], nil)).Read(&v, 0, 3, nil))
	if got := textsOf(&v); v.Dict == nil || v.Dict.Len != 1 || !slices.Equal(got, []string{"a", "null", "a"}) {
		t.Errorf("got %s with the dictionary %v", got, v.Dict)
	}
}
