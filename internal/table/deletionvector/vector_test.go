package deletionvector

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/deletionvector/vectortest"
)

func among(t *testing.T, v *Vector, before, from, to int64) ([]int64, error) {
	return v.Among(t.Context(), table.StripeRows{Before: before, From: from, To: to, Hold: func(int) error { return nil }})
}

func TestPositionsCountFromTheStripeAndCrossBuckets(t *testing.T) {
	const edge = 1 << 32
	v := &Vector{Inline: vectortest.Bitmap(0, 5, edge-1, edge, edge+1, 3*edge), Cardinality: 6, Rows: table.UnknownRows}
	for rows, want := range map[[3]int64][]int64{{0, 0, 5}: {0}, {4, 1, 9}: {1}, {edge - 2, 0, 3}: {1, 2}, {2 * edge, 0, 9}: nil, {3 * edge, 0, 1}: {0}} {
		if got, err := among(t, v, rows[0], rows[1], rows[2]); !slices.Equal(got, want) || err != nil {
			t.Errorf("%v: got %v and %v, want %v", rows, got, err, want)
		}
	}
}

func TestTheFirstFormOfDeltaIsRead(t *testing.T) {
	bucket, _ := roaring.BitmapOf(3, 7).ToBytes()
	var data []byte
	for _, word := range []int{nativeMagic, 1, len(bucket)} {
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	if got, err := among(t, &Vector{Inline: append(data, bucket...), Cardinality: 2, Rows: 8}, 0, 0, 8); !slices.Equal(got, []int64{3, 7}) {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestEachDamageIsAnErrorThatNamesTheFile(t *testing.T) {
	whole := vectortest.Framed(vectortest.Bitmap(1, 2, 70000))
	path := filepath.Join(t.TempDir(), "vector.bin")
	wantError := func(data []byte, cardinality, rows int64) {
		t.Helper()
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		v := &Vector{Store: local.Store{}, Path: path, Range: storage.Range{Length: int64(len(whole))}, Cardinality: cardinality, Rows: rows}
		if got, err := among(t, v, 0, 0, 10); !errors.Is(err, fault.ErrCorrupt) || !strings.Contains(err.Error(), path) {
			t.Errorf("%x: got %v and %v", data, got, err)
		}
	}
	for at := range whole {
		wantError(whole[:at], 3, 70001)
		changed := slices.Clone(whole)
		changed[at] ^= 1
		wantError(changed, 3, 70001)
	}
	wantError(whole, 2, 70001)
	wantError(whole, 3, 70000)
}

func FuzzBitmap(f *testing.F) {
	f.Add(vectortest.Bitmap(1, 2, 3, 4, 5, 6, 70000, 1<<33))
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := decode(data); err == nil {
			count, _ := decoded.countAndLast()
			if some := decoded.between(0, 1<<17); !slices.IsSorted(some) || int64(len(some)) > count {
				t.Errorf("%d positions have %v among them", count, some)
			}
		}
	})
}
