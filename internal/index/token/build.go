package token

import (
	"context"
	"unicode/utf8"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/words"
)

// NewBuilder returns a builder that takes values of any type.
func (Kind) NewBuilder(w *hindex.Writer, _ bool) index.Builder {
	b := &builder{postings: w.NewPostingBuilder(), taken: map[*vector.Vector][]bool{}}
	b.keys.Reset(types.Of(types.BigInt))
	return b
}

type builder struct {
	postings *hindex.PostingBuilder
	post     func(*vector.Vector)

	forms words.Forms
	// keys are those of texts, as the integers that have them.
	keys vector.Vector
	// taken has, for each dictionary of the current row group, the entries that have given their keys.
	taken map[*vector.Vector][]bool
}

func (b *builder) Build(ctx context.Context, groups int, read index.Reader) (hindex.Filters, error) {
	return b.postings.Build(ctx, groups, func(post func(*vector.Vector), endGroup func()) error {
		b.post = post
		clear(b.taken)
		return read(b.add, func() {
			clear(b.taken)
			endGroup()
		})
	})
}

func (b *builder) add(v *vector.Vector) {
	for _, child := range v.Children {
		b.add(child)
	}
	if v.Type.Layout() == types.Bytes {
		b.addTexts(v)
	}
	if hindex.CanIndex(v.Type) && !v.Type.IsText() {
		b.post(v)
	}
}

func (b *builder) addTexts(v *vector.Vector) {
	if v.Dict != nil && b.taken[v.Dict] == nil {
		b.taken[v.Dict] = make([]bool, v.Dict.Len)
	}
	taken := b.taken[v.Dict]
	addForm := func(folded []byte) { eachPart(folded, b.addPart) }
	for row := range v.Len {
		if v.IsNull(row) || taken != nil && taken[v.Ints[row]] {
			continue
		}
		if taken != nil {
			taken[v.Ints[row]] = true
		}
		if text := v.Bytes(row); v.Type.IsText() || utf8.Valid(text) {
			b.forms.Each(text, addForm)
		}
	}
	b.postKeys()
}

func (b *builder) addPart(part []byte) {
	b.keys.Ints = append(b.keys.Ints, int64(keyOf(part)))
	if len(b.keys.Ints) == vector.BatchRows {
		b.postKeys()
	}
}

func (b *builder) postKeys() {
	b.keys.Len = len(b.keys.Ints)
	b.post(&b.keys)
	b.keys.Ints = b.keys.Ints[:0]
}
