package prune

import (
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

var bigint = types.Of(types.BigInt)

func numbers(all ...int64) (values []types.Value) {
	for _, n := range all {
		values = append(values, types.Value{Int: n})
	}
	return values
}

func mayMatch(p *Predicate, b Bounds) bool { return p.MayMatch(func(int) Bounds { return b }) }

func TestBoundsMatchExactlyIfAValueBetweenThemDoes(t *testing.T) {
	for op, holds := range map[Op]func(int64) bool{
		Less:           func(n int64) bool { return n < 2 },
		LessOrEqual:    func(n int64) bool { return n <= 2 },
		Greater:        func(n int64) bool { return n > 2 },
		GreaterOrEqual: func(n int64) bool { return n >= 2 },
		In:             func(n int64) bool { return n == 2 || n == 5 },
		NotIn:          func(n int64) bool { return n != 2 && n != 5 },
	} {
		p := &Predicate{Op: op, Type: bigint, Values: numbers(2, 5)}
		for low := range int64(7) {
			want := false
			for high := low; high < 7; high++ {
				want = want || holds(high)
				if got := mayMatch(p, Bounds{Type: bigint, Min: types.Value{Int: low}, Max: types.Value{Int: high}}); got != want {
					t.Errorf("op %d on %d to %d: got %v", op, low, high, got)
				}
			}
		}
	}
}

func TestNullsAndUnknownBounds(t *testing.T) {
	for _, c := range []struct {
		bounds   Bounds
		excluded []Op
	}{
		{Bounds{}, nil},
		{Bounds{NoNulls: true}, []Op{IsNull}},
		{Bounds{LacksValues: true}, []Op{In}},
		{Bounds{OnlyNulls: true}, []Op{In, NotIn, Less, IsNotNull}},
	} {
		for _, op := range []Op{In, NotIn, Less, IsNull, IsNotNull} {
			if got := mayMatch(&Predicate{Op: op, Type: bigint, Values: numbers(1)}, c.bounds); got == slices.Contains(c.excluded, op) {
				t.Errorf("op %d on %+v: got %v", op, c.bounds, got)
			}
		}
	}
}

// By bytes, "a" is the least of these. As a CHAR it is padded, and so comes after "a\t".
func TestBoundsByBytesDoNotPruneChars(t *testing.T) {
	char := &types.Type{Kind: types.Char, Length: 2}
	bounds := Bounds{Type: char, Min: types.Value{Text: "a"}, Max: types.Value{Text: "b"}}
	if !mayMatch(&Predicate{Op: In, Type: char, Values: []types.Value{{Text: "a\t"}}}, bounds) {
		t.Error("a value between the stored bounds is ruled out")
	}
}

type sieveOf int64

func (s sieveOf) MayHold(_ *types.Type, v types.Value) bool { return v.Int == int64(s) }

func TestSieveLosesNoValueOfALongList(t *testing.T) {
	p := &Predicate{Op: In, Type: bigint}
	for n := range int64(maxSifted + 10) {
		p.Values = append(p.Values, types.Value{Int: n})
	}
	if !mayMatch(p, Bounds{Sieve: sieveOf(maxSifted + 5)}) {
		t.Error("a value past those that are sifted is ruled out")
	}
	p.Values = p.Values[:10]
	if mayMatch(p, Bounds{Sieve: sieveOf(10)}) || !mayMatch(p, Bounds{Sieve: sieveOf(9)}) {
		t.Error("the sieve does not decide a short list")
	}
}

func TestUnknownTermOpensAnOrButNotAnAnd(t *testing.T) {
	known := &Predicate{Op: IsNull}
	itself := func(p *Predicate) *Predicate { return p }
	if Join(Or, []*Predicate{known, nil}, itself) != nil || Join(And, []*Predicate{known, nil}, itself) != known {
		t.Error("an unknown term is not taken as true")
	}
}
