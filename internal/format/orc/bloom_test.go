package orc

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
)

func TestWhoseFiltersAreSound(t *testing.T) {
	cpp := func(release string) writer { return writer{id: writerCpp, version: 6, software: release} }
	for _, c := range []struct {
		writer        writer
		kind          types.Kind
		isUTF8, sound bool
	}{
		{cpp(""), types.BigInt, true, false},
		{cpp("1.6.11"), types.BigInt, true, false},
		{cpp("1.6.12"), types.BigInt, true, true},
		{cpp("1.7.0-SNAPSHOT"), types.BigInt, true, false},
		{cpp("1.7.1"), types.BigInt, true, true},
		{cpp("1.10.0"), types.BigInt, true, true},
		{cpp("2.3.0"), types.TinyInt, true, false},
		{cpp("2.3.0"), types.Real, true, false},
		{writer{version: 1}, types.BigInt, false, true},
		{writer{version: 2}, types.Varchar, false, false},
		{writer{version: 3}, types.Varchar, false, true},
		{writer{version: 9}, types.Varchar, false, false},
		{writer{version: 9}, types.Char, true, false},
		{writer{id: writerPresto, version: 6}, types.BigInt, true, false},
		{writer{id: 5, version: 6, software: "24.1.0"}, types.BigInt, true, false},
	} {
		if c.writer.hasSoundFilters(types.Of(c.kind), c.isUTF8) != c.sound {
			t.Errorf("%+v is not so", c)
		}
	}
}

// filterOf returns an entry of a filter stream with one hash function and the given bits, stored word by word.
func filterOf(words ...uint64) []byte {
	filter := protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), 1)
	for _, word := range words {
		filter = protowire.AppendFixed64(protowire.AppendTag(filter, 2, protowire.Fixed64Type), word)
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, 1, protowire.BytesType), filter)
}

func TestProbeOfHandMadeFilters(t *testing.T) {
	const hash = 60<<32 | 5 // the first function gives bit 65
	has, hasNot := filterOf(0, 2), filterOf(2, 1)
	for name, c := range map[string]struct {
		filters [][]byte
		lacking []int
	}{
		"one has it":   {[][]byte{hasNot, hasNot, has}, []int{1}},
		"never filled": {[][]byte{has, filterOf(0, 0), hasNot}, []int{2}},
		"no bits":      {[][]byte{has, filterOf(), hasNot}, []int{2}},
		"too few":      {[][]byte{hasNot, hasNot}, nil},
		"too many":     {[][]byte{hasNot, hasNot, hasNot, hasNot}, nil},
	} {
		stored := bytes.Join(c.filters, nil)
		var in stream
		in.reset(memory(stored), compression{}, storage.Range{Length: int64(len(stored))})
		lacking, err := probeFilters(&in, 3, []int{1, 2}, []uint64{hash})
		if !slices.Equal(lacking, c.lacking) || (err == nil) != (c.lacking != nil) {
			t.Errorf("%s: got %v and %v, want %v", name, lacking, err, c.lacking)
		}
	}
}

type unreadableSource struct{}

func (unreadableSource) ReadAt([]byte, int64) error { return io.ErrClosedPipe }

func TestDamagedFiltersAreNoErrorButAFailedReadIs(t *testing.T) {
	data := fixture(t, "filters/cpp.orc")
	f := mustOpen(t, data)
	if err := f.stripe.Open(f.source, f.Tail, 0); err != nil {
		t.Fatal(err)
	}
	c := f.column("i32")
	probe := func() ([]int, error) { return f.stripe.GroupsLacking(c, []types.Value{{Int: 0}}, []int{0, 1, 2}) }
	lacking, err := probe()
	if err != nil || !slices.Equal(lacking, []int{1, 2}) {
		t.Fatalf("got %v and %v", lacking, err)
	}
	extent, _ := f.stripe.filterStream(c)
	for at := extent.Offset; at < extent.End(); at++ {
		data[at] ^= 0xff
		if _, err := probe(); err != nil {
			t.Errorf("with byte %d damaged: %v", at, err)
		}
		data[at] ^= 0xff
	}
	f.stripe.source = unreadableSource{}
	if _, err := probe(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
