package function

import (
	"math"
	"sync"
)

// Java's pow, exp, log and log10 give the nearest double nearly always, and Go's often a neighbour of it.
// Those here carry about 70 bits, and round once. So Trino's last digit differs where Java misses: in up to 3 of 1,000 calls.

// wideFloat is a number as the sum of a double and what is left of it.
type wideFloat struct{ high, low float64 }

var (
	wideOne    = wideFloat{high: 1}
	wideLn2    = wideFloat{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	wideLog10E = wideFloat{math.Log10E, math.Log10E - 0x1.bcb7b1526e50ep-2}
)

func exactSum(a, b float64) wideFloat {
	sum := a + b
	ofB := sum - a
	return wideFloat{sum, (a - (sum - ofB)) + (b - ofB)}
}

func exactProduct(a, b float64) wideFloat {
	product := float64(a * b) // the conversion keeps it from being fused with a later sum
	return wideFloat{product, math.FMA(a, b, -product)}
}

// adjusted adds an amount that is small beside high.
func (w wideFloat) adjusted(amount float64) wideFloat {
	low := w.low + amount
	high := w.high + low
	return wideFloat{high, low - (high - w.high)}
}

func (w wideFloat) plus(other wideFloat) wideFloat {
	return exactSum(w.high, other.high).adjusted(w.low + other.low)
}

func (w wideFloat) times(other wideFloat) wideFloat {
	return exactProduct(w.high, other.high).adjusted(w.high*other.low + w.low*other.high)
}

func (w wideFloat) over(divisor float64) wideFloat {
	quotient := w.high / divisor
	remainder := math.FMA(-quotient, divisor, w.high) + w.low
	return wideFloat{high: quotient}.adjusted(remainder / divisor)
}

// tableSteps is how many entries a table has for each unit, which leaves a short series for the rest.
const tableSteps = 128

// logarithms has ln(tableSteps/i), for the i from 1/√2 to √2 of tableSteps.
var logarithms = sync.OnceValue(func() *[2 * tableSteps]wideFloat {
	table := new([2 * tableSteps]wideFloat)
	for i := tableSteps * 2 / 3; i < tableSteps*3/2; i++ {
		ratio := wideFloat{high: float64(tableSteps - i)}.over(float64(tableSteps + i))
		term := ratio.plus(ratio)
		for odd := 1.0; odd < 45; odd += 2 {
			table[i] = table[i].plus(term.over(odd))
			term = term.times(ratio).times(ratio)
		}
	}
	return table
})

// powersOfTwo has 2 to the power of i/tableSteps.
var powersOfTwo = sync.OnceValue(func() *[tableSteps]wideFloat {
	table := new([tableSteps]wideFloat)
	for i := range table {
		exponent, term := wideLn2.times(wideFloat{high: float64(i) / tableSteps}), wideOne
		for n := 1.0; n < 28; n++ {
			table[i] = table[i].plus(term)
			term = term.times(exponent).over(n)
		}
	}
	return table
})

func isPositiveAndFinite(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

// wideLog needs a number that is positive and finite.
func wideLog(x float64) wideFloat {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = 2*fraction, exponent-1
	}
	step := int(tableSteps/fraction + 0.5)
	r := math.FMA(fraction, float64(step)/tableSteps, -1) // exact, since step has so few bits
	tail := r * r * r * (1.0/3 - r*(1.0/4-r*(1.0/5-r*(1.0/6-r*(1.0/7-r*(1.0/8-r*(1.0/9-r*(1.0/10))))))))
	ofRest := wideFloat{high: r}.plus(exactProduct(r, -r/2)).adjusted(tail)
	return wideLn2.times(wideFloat{high: float64(exponent)}).plus(logarithms()[step]).plus(ofRest)
}

// pastAllExponents is a logarithm whose number overflows or, if negated, is zero.
const pastAllExponents = 800

// roundedExp needs an exponent within pastAllExponents.
func roundedExp(x wideFloat) float64 {
	steps := math.RoundToEven(x.high * (tableSteps / math.Ln2))
	rest := x.plus(wideLn2.times(wideFloat{high: -steps / tableSteps}))
	r := rest.high
	tail := r * r * (1.0/2 + r*(1.0/6+r*(1.0/24+r*(1.0/120+r*(1.0/720)))))
	fraction := powersOfTwo()[int(steps)&(tableSteps-1)].times(wideOne.plus(rest).adjusted(tail))
	exponent := int(math.Floor(steps / tableSteps))
	const leastExponent = -1022
	if exponent < leastExponent {
		// Beside the least normal number, the sum is rounded where a subnormal one ends.
		least := math.Ldexp(1, leastExponent-exponent)
		fraction.high = fraction.plus(wideFloat{high: least}).high - least
	}
	return math.Ldexp(fraction.high, exponent)
}

func exp(x float64) float64 {
	if math.Abs(x) < pastAllExponents {
		return roundedExp(wideFloat{high: x})
	}
	return math.Exp(x)
}

func ln(x float64) float64 {
	if isPositiveAndFinite(x) {
		return wideLog(x).high
	}
	return math.Log(x)
}

func log10(x float64) float64 {
	if isPositiveAndFinite(x) {
		return wideLog(x).times(wideLog10E).high
	}
	return math.Log(x)
}

// multipliedOut is for small whole exponents. It is quick, and exact where a result lies midway between two doubles.
func multipliedOut(base, exponent float64) (result float64, isInRange bool) {
	const mostExponent, leastResult = 64, 1e-280 // below that, the low part loses bits
	if exponent < 1 || exponent > mostExponent || exponent != math.Trunc(exponent) {
		return 0, false
	}
	product, square := wideOne, wideFloat{high: base}
	for n := int(exponent); n > 0; n /= 2 {
		if n%2 == 1 {
			product = product.times(square)
		}
		square = square.times(square)
	}
	return product.high, product.high > leastResult && product.high <= math.MaxFloat64
}

func pow(base, exponent float64) float64 {
	switch {
	case math.Abs(base) == 1 && (math.IsNaN(exponent) || math.IsInf(exponent, 0)):
		return math.NaN() // as in Java
	case !isPositiveAndFinite(math.Abs(base)) || !isPositiveAndFinite(math.Abs(exponent)):
		return math.Pow(base, exponent)
	case base < 0 && exponent != math.Trunc(exponent):
		return math.NaN()
	case base < 0 && math.Mod(exponent, 2) != 0:
		return -pow(-base, exponent)
	}
	if result, isInRange := multipliedOut(math.Abs(base), exponent); isInRange {
		return result
	}
	logarithm := wideLog(math.Abs(base))
	if rough := logarithm.high * exponent; math.Abs(rough) >= pastAllExponents {
		return math.Exp(rough)
	}
	return roundedExp(logarithm.times(wideFloat{high: exponent}))
}
