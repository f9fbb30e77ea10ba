package ngram

import (
	"context"
	"unicode/utf8"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/words"
)

// NewBuilder returns a builder of filters that hold the sample of each text.
func (k Kind) NewBuilder(*hindex.Writer, bool) index.Builder { return &builder{minLength: k.minLength} }

type builder struct {
	minLength int
	sampler
	filters hindex.PieceBuilder
	folded  []byte
	pieces  []hindex.Key
	chunk   int // how much of a long text is taken at a time
}

func (b *builder) Build(ctx context.Context, groups int, read index.Reader) (hindex.Filters, error) {
	limits := tuning.From(ctx)
	b.chunk = min(limits.BatchBytes, 32<<10)
	b.filters.Start(groups, limits.StripeKeys, limits.StripeFilterBytes)
	err := read(b.add, b.filters.EndGroup)
	return b.filters.EndStripe(), err
}

func (b *builder) add(v *vector.Vector) {
	for i := range v.Len {
		if !v.IsNull(i) {
			b.addText(v.Bytes(i))
		}
	}
}

func (b *builder) addText(text []byte) {
	b.folded = b.folded[:0]
	for len(text) > 0 {
		end := min(len(text), b.chunk)
		for last := min(len(text), end+utf8.UTFMax); end < last && !utf8.RuneStart(text[end]); {
			end++
		}
		// The windows that cross the end of a chunk need its last bytes.
		carried := b.folded[max(0, len(b.folded)-b.minLength+1):]
		b.folded = words.AppendFolded(append(b.folded[:0], carried...), text[:end])
		b.pieces = b.appendSample(b.pieces[:0], b.folded, b.minLength)
		b.filters.Add(b.pieces)
		text = text[end:]
	}
}
