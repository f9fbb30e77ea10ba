package orc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/data/vector"
)

func reportPerValue(b *testing.B, values int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*values), "ns/value")
}

func BenchmarkUnpack(b *testing.B) {
	for _, width := range []int{1, 4, 8, 13, 16, 24, 32, 40, 64} {
		b.Run(fmt.Sprint(width), func(b *testing.B) {
			src, dst := make([]byte, packedSize(maxRun, width)), make([]int64, maxRun)
			_, _ = rand.NewChaCha8([32]byte{}).Read(src)
			for b.Loop() {
				unpack(dst, src, width, true)
			}
			reportPerValue(b, maxRun)
		})
	}
}

func BenchmarkIntegerRuns(b *testing.B) {
	for _, run := range integerRuns {
		b.Run(run.name, func(b *testing.B) {
			data, dst := slices.Repeat(fromHex(run.encoded), 1+vector.BatchRows/len(run.want)), make([]int64, vector.BatchRows)
			d := intDecoder{in: streamOf(compression{}, data), v2: run.v2, signed: run.signed}
			for b.Loop() {
				d.seek(&positions{0, 0})
				d.read(dst)
			}
			reportPerValue(b, len(dst))
		})
	}
}

// BenchmarkColumn includes opening the stripe and decompressing it.
func BenchmarkColumn(b *testing.B) {
	data := fixture(b, "warehouse/sample.db/typed/000000_0")
	f := mustOpen(b, data)
	f.source = memory(data)
	rows := int(f.Stripes[0].Rows)
	for i, field := range f.root.Type.Fields {
		b.Run(field.Name, func(b *testing.B) {
			var v vector.Vector
			for b.Loop() {
				r, err := f.reader(0, f.root.Children[i])
				if err == nil {
					err = r.Read(&v, 0, rows, nil)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
			reportPerValue(b, rows)
		})
	}
}
