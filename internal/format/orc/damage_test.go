package orc

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

var smallFixtures = []string{
	"orc/small.orc", "orc/zone_sydney.orc", "orc/bigint_root.orc", "orc/no_rows.orc",
	"warehouse/database.db/animals/000000_0",
}

func expectKnownKind(t *testing.T, err error) {
	t.Helper()
	if err != nil && !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrUnsupported) && !errors.Is(err, fault.ErrLimit) {
		t.Fatalf("got an error of another kind: %v", err)
	}
}

// exercise uses a file in every way that a query does. It may fail, but values that it gets must be usable.
func exercise(t *testing.T, data []byte) error {
	source := &remoteSource{strictSource: strictSource{data: data}}
	f, err := open(source, len(data))
	for stripe := 0; err == nil && stripe < len(f.Stripes); stripe++ {
		err = errors.Join(f.exerciseStripe(t, stripe, false), f.exerciseStripe(t, stripe, true))
	}
	expectKnownKind(t, err)
	return err
}

func (f *testFile) exerciseStripe(t *testing.T, stripe int, onlyLastRow bool) error {
	r, err := f.reader(stripe, f.root)
	rows := f.Stripes[stripe].Rows
	if err != nil || rows == 0 {
		return err
	}
	first, n := int64(0), int(min(rows, vector.BatchRows))
	if onlyLastRow {
		first, n = rows-1, 1
		last := f.stripe.Groups() - 1
		for _, c := range f.root.Children {
			f.FileBounds(c)
			f.StripeBounds(stripe, c)
			if _, err := f.stripe.GroupBounds(last, c); err != nil {
				return err
			}
		}
		if err := f.stripe.Announce([]format.ColumnReader{r}, []int{last}); err != nil {
			return err
		}
	}
	var v vector.Vector
	if err := r.Read(&v, first, n, nil); err != nil {
		return err
	}
	if got := len(appendTexts(nil, &v)); got != n {
		t.Fatalf("got %d rows, want %d", got, n)
	}
	return nil
}

func TestEveryByteDamagedInTurn(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	t.Parallel()
	for _, name := range smallFixtures {
		data, refused := fixture(t, name), 0
		for at, original := range data {
			data[at] ^= []byte{0x01, 0x80, 0xff, 0x08, 0x40}[at%5]
			if exercise(t, data) != nil {
				refused++
			}
			data[at] = original
		}
		if err := exercise(t, data); err != nil || refused == 0 {
			t.Errorf("%s: %d damaged copies are refused, and the whole one gives %v", name, refused, err)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range append(smallFixtures, "orc/format_0_11.orc", "orc/dictionary.orc", "orc/zstd.orc", "orc/lz4.orc") {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = exercise(t, data) })
}

func FuzzTail(f *testing.F) {
	for _, name := range smallFixtures {
		f.Add(fixture(f, name))
	}
	for kind, encoded := range compressedRuns {
		footer := chunk(fromHex(encoded), false)
		script := msg{}.Int(1, len(footer)).Int(2, int(kind)).Int(3, 64)
		f.Add(slices.Concat([]byte(magic), footer, []byte(script), []byte{byte(len(script))}))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := openBytes(data)
		if expectKnownKind(t, err); err != nil {
			return
		}
		for _, c := range append(file.root.Children, file.root) {
			file.FileBounds(c)
			for stripe, info := range file.Stripes {
				file.StripeBounds(stripe, c)
				if info.Offset < 0 || info.Length < 0 || info.End() > int64(len(data)) {
					t.Fatalf("stripe %d lies at %v", stripe, info.Range)
				}
			}
		}
	})
}

// FuzzRunLength checks that skipping, and chunks that cut the runs, change nothing.
func FuzzRunLength(f *testing.F) {
	for _, run := range integerRuns {
		f.Add(bytes.Repeat(fromHex(run.encoded), 3), run.v2, run.signed, uint16(len(run.want)), uint16(len(run.want)+1))
	}
	f.Fuzz(func(t *testing.T, data []byte, v2, signed bool, skip, count uint16) {
		whole := func() *stream { return streamOf(compression{}, data) }
		cut := func() *stream { return streamOf(compression{codecZlib, 16}, chunked(data, 1+int(count%16))) }
		agree := func(a, b *stream, same bool) {
			expectKnownKind(t, errors.Join(a.err, b.err))
			if a.err == nil && (b.err != nil || !same) {
				t.Fatalf("reading and skipping disagree; skipping gives the error %v", b.err)
			}
		}
		total := int(skip) + int(count)

		all, rest := make([]int64, total), make([]int64, count)
		reading, skipping := intDecoder{in: whole(), v2: v2, signed: signed}, intDecoder{in: cut(), v2: v2, signed: signed}
		reading.read(all)
		skipping.skip(int(skip))
		skipping.read(rest)
		agree(reading.in, skipping.in, slices.Equal(all[skip:], rest))

		allBits, restBits := make([]bool, total), make([]bool, count)
		readingBits, skippingBits := bitDecoder{bytes: byteDecoder{in: whole()}}, bitDecoder{bytes: byteDecoder{in: cut()}}
		sameOnes := readingBits.readInverted(allBits) == skippingBits.skip(int(skip))+skippingBits.readInverted(restBits)
		agree(readingBits.bytes.in, skippingBits.bytes.in, sameOnes && slices.Equal(allBits[skip:], restBits))
	})
}
