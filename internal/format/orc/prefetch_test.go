package orc

import (
	"errors"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

var errInjected = errors.New("injected failure")

// remoteSource notes the reads that no Prefetch announced. It fails the call whose number is failAt.
type remoteSource struct {
	strictSource
	held, missed  []storage.Range
	calls, failAt int
}

func (s *remoteSource) call() error {
	if s.calls++; s.calls == s.failAt {
		return errInjected
	}
	return nil
}

func (s *remoteSource) Prefetch(ranges []storage.Range) error {
	s.held = append(s.held, ranges...)
	return s.call()
}

func (s *remoteSource) Release() { s.held = nil }

func (s *remoteSource) ReadAt(p []byte, offset int64) error {
	read := storage.Range{Offset: offset, Length: int64(len(p))}
	if !slices.ContainsFunc(s.held, func(r storage.Range) bool { return r.Offset <= offset && read.End() <= r.End() }) {
		s.missed = append(s.missed, read)
	}
	return errors.Join(s.call(), s.strictSource.ReadAt(p, offset))
}

// readGroup reads a row group of the first stripe as a scan of a remote file does.
func (f *testFile) readGroup(c *Column, group int) error {
	r, err := f.reader(0, c)
	if err != nil {
		return err
	}
	if err := f.stripe.Announce([]format.ColumnReader{r}, []int{group}); err != nil {
		return err
	}
	from, to := f.stripe.GroupRows(group)
	return r.Read(new(vector.Vector), from, int(to-from), nil)
}

func openRemote(t *testing.T, data []byte) (*testFile, *remoteSource) {
	f, source := mustOpen(t, data), &remoteSource{strictSource: strictSource{data: data}}
	f.source = source
	return f, source
}

func TestPrefetchAnnouncesEveryRead(t *testing.T) {
	for name := range formulaFiles {
		f, source := openRemote(t, fixture(t, name))
		for group := range format.Groups(f.Stripes[0].Rows, f.Stride) {
			if err := f.readGroup(f.root, group); err != nil || len(source.missed) > 0 {
				t.Fatalf("%s, group %d: got %v and the unannounced reads %v", name, group, err, source.missed)
			}
		}
	}
}

func TestOneRowGroupCostsAFractionOfItsStream(t *testing.T) {
	file := oneColumn(types.Of(types.BigInt), slices.Repeat([]any{types.Value{}}, 100_000)...)
	file.GroupRows = 1000
	f, source := openRemote(t, file.Bytes())
	if err := f.readGroup(f.column("x"), 50); err != nil || len(source.missed) > 0 {
		t.Fatalf("got %v and the unannounced reads %v", err, source.missed)
	}
	for _, ranges := range [][]storage.Range{source.held, source.reads} {
		var total int64
		for _, r := range ranges {
			total += r.Length
		}
		if total > f.Stripes[0].Length/10 {
			t.Errorf("%d of %d bytes are asked for", total, f.Stripes[0].Length)
		}
	}
}

func TestEachFailedCallSurfaces(t *testing.T) {
	for _, name := range []string{"orc/none.orc", "orc/dictionary.orc"} {
		data := fixture(t, name)
		for failAt := 1; ; failAt++ {
			source := &remoteSource{strictSource: strictSource{data: data}, failAt: failAt}
			f, err := open(source, len(data))
			if err == nil {
				err = f.readGroup(f.root, 2)
			}
			if source.calls < failAt && err == nil {
				break
			}
			if !errors.Is(err, errInjected) {
				t.Fatalf("%s, call %d: got %v", name, failAt, err)
			}
		}
	}
}

func TestEntryThatDoesNotSuitTheStreamsIsNotUsed(t *testing.T) {
	file := oneColumn(types.Of(types.BigInt), 10, 11, 12, 13)
	file.GroupRows = 2
	f := mustOpen(t, file.Bytes())
	for _, entry := range []msg{nil, msg{}.Int(1, 0), msg{}.Bytes(1, []byte{0, 0, 0, 0, 2})} {
		r, err := f.reader(0, f.column("x"))
		index, indexErr := f.stripe.rowIndex(1)
		if err = errors.Join(err, indexErr); err != nil {
			t.Fatal(err)
		}
		index[1].encoded = entry
		var v vector.Vector
		if err := r.Read(&v, 2, 2, nil); err != nil || !slices.Equal(v.Ints, []int64{12, 13}) {
			t.Errorf("with the entry %x: got %v and %v", entry, v.Ints, err)
		}
	}
}
