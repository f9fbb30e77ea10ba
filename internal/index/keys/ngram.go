package keys

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// ngram finds text inside text.
//
// Short pieces are in every row group, and all the long ones would outgrow the data. So it keeps a sample that
// a needle is sure to share: of the 8-byte pieces within each minLength bytes of the folded text, the one with
// the least hash. A text that holds the needle has all of the needle's windows, and so all of its sample.
type ngram struct{ minLength int }

const pieceLength = 8

func (ngram) accepts(t *types.Type) bool { return t.IsText() }

func (n ngram) ask(key subject, c claim) *prune.Predicate {
	if !withoutCase(key).equals(withoutCase(c.subject)) {
		return nil
	}
	if c.needles != nil {
		return n.longEnough(c.needles)
	}
	if !c.as.IsText() {
		return nil
	}
	return n.longEnough(c.predicate())
}

func withoutCase(s subject) subject {
	for s.value.IsCall("lower") || s.value.IsCall("upper") {
		s.value = s.value.Args[0]
	}
	return s
}

// longEnough leaves out the needles that have no window.
func (n ngram) longEnough(p *prune.Predicate) *prune.Predicate {
	if p.Op != prune.In {
		return prune.Join(p.Op, p.Terms, n.longEnough)
	}
	if slices.ContainsFunc(p.Values, func(v types.Value) bool { return len(n.windowedParts(v.Text)) == 0 }) {
		return nil
	}
	return &prune.Predicate{Op: prune.In, Type: p.Type, Values: p.Values}
}

// windowedParts returns the parts of a needle, folded, that a matching text is sure to hold and that are long enough.
func (n ngram) windowedParts(needle string) (parts [][]byte) {
	for part := range bytes.FieldsFuncSeq([]byte(needle), isUnsure) {
		if folded := appendFolded(nil, part); len(folded) >= n.minLength {
			parts = append(parts, folded)
		}
	}
	return parts
}

func (n ngram) whyNoKeys(hasClaim bool) string {
	if hasClaim {
		return fmt.Sprintf("a text that it would have to find is shorter than ngram.minLength, %d bytes", n.minLength)
	}
	return "the filter looks for no constant text in it"
}

// piecesOf returns some of a needle's keys. More would cost reads and rule out nothing further.
func (n ngram) piecesOf(needle string) (pieces []hindex.Key) {
	const mostPieces = 16
	var s sampler
	for _, part := range n.windowedParts(needle) {
		pieces = s.appendSample(pieces, part, n.minLength)
	}
	slices.Sort(pieces)
	pieces = slices.Compact(pieces)
	// The least are those that the most windows choose, and so the most common.
	return pieces[max(0, len(pieces)-mostPieces):]
}

func (n ngram) sought(test *prune.Predicate, _ *types.Type) (Sought, bool) {
	texts := make(soughtTexts, len(test.Values))
	for i, value := range test.Values {
		texts[i] = n.piecesOf(value.Text)
	}
	return texts, true
}

type soughtTexts [][]hindex.Key

func (s soughtTexts) Len() int { return len(s) }

func (s soughtTexts) Swap(i, j int) { s[i], s[j] = s[j], s[i] }

func (s soughtTexts) Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (bool, error) {
	return p.AddTextsWithin(ctx, s[from:to], budget, workers)
}

// sampler holds a buffer for the hashes of a text's pieces.
type sampler struct{ hashes []uint64 }

// hashPiece is part of the index format.
func hashPiece(piece uint64) uint64 {
	x := (piece ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return x ^ x>>32
}

// appendSample appends the least hash of each window of a folded text, without those that neighbours repeat.
func (s *sampler) appendSample(dst []hindex.Key, text []byte, minLength int) []hindex.Key {
	if len(text) < minLength {
		return dst
	}
	s.hashes = vector.Resize(s.hashes, len(text)-pieceLength+1)
	least := s.hashes
	for i := range least {
		least[i] = hashPiece(binary.LittleEndian.Uint64(text[i:]))
	}
	// Each pass up to doubles the number of neighbours of which an entry is the least.
	for covered, width := 1, minLength-pieceLength+1; covered < width; {
		step := min(covered, width-covered)
		later := least[step:]
		least = least[:len(later)]
		for i, hash := range later {
			least[i] = min(least[i], hash)
		}
		covered += step
	}
	n := len(dst)
	dst = vector.Resize(dst, n+len(least))
	previous := ^least[0]
	for _, hash := range least {
		dst[n] = hindex.Key(hash)
		n += int(types.Bool(hash != previous))
		previous = hash
	}
	return dst[:n]
}

func (n ngram) newBuilder(*hindex.Definition, bool) Builder { return &ngramBuilder{ngram: n} }

type ngramBuilder struct {
	ngram
	sampler
	filters hindex.PieceBuilder
	folded  []byte
	pieces  []hindex.Key
	chunk   int // how much of a long text is taken at a time
}

func (b *ngramBuilder) Build(ctx context.Context, groups int, read Reader) (hindex.Filters, error) {
	limits := tuning.From(ctx)
	b.chunk = min(limits.BatchBytes, 32<<10)
	b.filters.Start(groups, limits.StripeKeys, limits.StripeFilterBytes)
	err := read(b.add, b.filters.EndGroup)
	return b.filters.EndStripe(), err
}

func (b *ngramBuilder) add(v *vector.Vector) {
	for i := range v.Len {
		if !v.IsNull(i) {
			b.addText(v.Bytes(i))
		}
	}
}

func (b *ngramBuilder) addText(text []byte) {
	b.folded = b.folded[:0]
	for len(text) > 0 {
		end := min(len(text), b.chunk)
		for last := min(len(text), end+utf8.UTFMax); end < last && !utf8.RuneStart(text[end]); {
			end++
		}
		// The windows that cross the end of a chunk need its last bytes.
		carried := b.folded[max(0, len(b.folded)-b.minLength+1):]
		b.folded = appendFolded(append(b.folded[:0], carried...), text[:end])
		b.pieces = b.appendSample(b.pieces[:0], b.folded, b.minLength)
		b.filters.Add(b.pieces)
		text = text[end:]
	}
}

// valueSought returns the condition with which FIND looks for a text.
func (ngram) valueSought(key string, _ *expr.Expr, value string) (condition string, canHold bool) {
	return fmt.Sprintf("strpos(lower(%s), lower(%s)) > 0", key, textLiteral(value)), true
}
