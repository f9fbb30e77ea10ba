package types

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

// anyWidth returns a number of a random length in bits, so that every carry and overflow is met.
func anyWidth(random *rand.Rand) Int128 {
	n := Int128{int64(random.Uint64() >> 1), random.Uint64()}.Big()
	x, _ := FromBig(n.Rsh(n, uint(random.IntN(128))))
	if random.IntN(2) == 0 {
		return x.Neg()
	}
	return x
}

func TestInt128AgreesWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 28))
	for range 20_000 {
		x, y, shift := anyWidth(random), anyWidth(random), random.IntN(45)
		check := func(operation string, want *big.Int) func(Int128, bool) {
			return func(got Int128, fits bool) {
				if wanted, wantFits := FromBig(want); fits != wantFits || fits && got != wanted {
					t.Fatalf("%v %s %v (shift %d): got %v, %t", x.Big(), operation, y.Big(), shift, got.Big(), fits)
				}
			}
		}
		check("+", new(big.Int).Add(x.Big(), y.Big()))(x.Add(y))
		check("*", new(big.Int).Mul(x.Big(), y.Big()))(x.Mul(y))
		check("scaled up", new(big.Int).Mul(x.Big(), BigPow10(shift)))(x.Rescale(shift))
		check("scaled down", BigDivRound(x.Big(), BigPow10(shift)))(x.Rescale(-shift))
		if x.Compare(y) != x.Big().Cmp(y.Big()) {
			t.Fatalf("%v and %v are out of order", x.Big(), y.Big())
		}
		if scale := shift % MaxPrecision; x.HasDigits(MaxPrecision) {
			text := string(AppendDecimal(nil, x, scale))
			if back, typ, ok := ParseDecimal(text); !ok || back != x || typ.Scale != scale {
				t.Fatalf("%s does not read back", text)
			}
		}
	}
}

// An index is asked about Narrow's value, so every stored value that equals a constant must be that one.
func TestNarrowUndoesPromote(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 28))
	numbers := []*Type{Of(Integer), Of(BigInt), DecimalOf(9, 2), DecimalOf(38, 10), Of(Real), Of(Double)}
	exact := 0
	for range 50_000 {
		stored := numbers[random.IntN(len(numbers))]
		n := random.Int64() >> random.IntN(64) * int64(1-2*random.IntN(2))
		v := map[Layout]Value{Ints: {Int: n}, Wides: {Wide: Wide(n)}, Floats: {Float: float64(float32(math.Ldexp(float64(n), -8)))}}[stored.Layout()]
		compared := Common(stored, numbers[random.IntN(len(numbers))])
		promoted, _ := Promote(v, stored, compared)
		switch back, match := Narrow(promoted, compared, stored); {
		case match == MatchNone, match == MatchOne && back != v:
			t.Fatalf("%+v of %s, compared as %s, came back as %+v (%d)", v, stored, compared, back, match)
		case match == MatchOne:
			exact++
		}
	}
	if exact < 30_000 {
		t.Errorf("only %d conversions were exact", exact)
	}
}
