package function

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

const referenceBits = 300

func precise(x float64) *big.Float { return big.NewFloat(x).SetPrec(referenceBits) }

// preciseExp sums the series of a small part of x, and squares that.
func preciseExp(x *big.Float) *big.Float {
	const halvings = 20
	part := new(big.Float).SetMantExp(x, -halvings)
	sum, term := precise(0), precise(1)
	for n := 1.0; n < 25; n++ {
		sum.Add(sum, term)
		term.Mul(term, part).Quo(term, precise(n))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// preciseLog improves Go's by Newton's method.
func preciseLog(x float64) *big.Float {
	y := precise(math.Log(x))
	for range 2 {
		ratio := precise(x)
		ratio.Quo(ratio, preciseExp(y))
		y.Add(y, ratio).Sub(y, precise(1))
	}
	return y
}

func TestPowersAndLogarithmsAreTheNearestDoubles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ln10 := preciseLog(10)
	for turn := range 3000 {
		x := []float64{100 * random.Float64(), 0.9 + random.Float64()/5, math.Exp(30 * random.NormFloat64())}[turn%3]
		y := []float64{4 * random.NormFloat64(), float64(random.IntN(140) - 70)}[turn%2]
		z := 1500*random.Float64() - 760
		logarithm := preciseLog(x)
		check := func(name string, got float64, exact *big.Float) {
			if want, _ := exact.Float64(); got != want {
				t.Errorf("%s with x = %v, y = %v, z = %v: got %v, want %v", name, x, y, z, got, want)
			}
		}
		check("ln(x)", ln(x), logarithm)
		check("log10(x)", log10(x), new(big.Float).Quo(logarithm, ln10))
		check("pow(x, y)", pow(x, y), preciseExp(new(big.Float).Mul(logarithm, precise(y))))
		check("exp(z)", exp(z), preciseExp(precise(z)))
	}
}

func TestPowersOfTenAreTheirLiterals(t *testing.T) {
	for n := -323; n <= 308; n++ {
		want, _ := strconv.ParseFloat("1e"+strconv.Itoa(n), 64)
		if got := pow(10, float64(n)); got != want {
			t.Errorf("10 to the power of %d is %v", n, got)
		}
		if got := log10(want); n > -308 && got != float64(n) {
			t.Errorf("log10(%v) is %v", want, got)
		}
	}
}

func TestPowerAtItsEdgesIsJavas(t *testing.T) {
	inf, nan, minusZero := math.Inf(1), math.NaN(), math.Copysign(0, -1)
	for _, c := range [][3]float64{
		{7, 19, 11398895185373144}, {-2, 3, -8}, {-2, -2, 0.25}, {-8, 1.0 / 3, nan}, {1, inf, nan}, {-1, nan, nan}, {nan, 0, 1},
		{minusZero, -3, -inf}, {-0.5, 1e300, 0}, {-2, 1025, -inf}, {1e200, 2, inf}, {2, -1074, 5e-324}, {-2, -1077, minusZero}, {1, 1e308, 1},
	} {
		if got := pow(c[0], c[1]); math.Float64bits(got) != math.Float64bits(c[2]) && (!math.IsNaN(got) || !math.IsNaN(c[2])) {
			t.Errorf("pow(%v, %v): got %v, want %v", c[0], c[1], got, c[2])
		}
	}
}
