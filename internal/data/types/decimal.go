package types

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

var powersOfTen = func() (powers [MaxPrecision + 1]Int128) {
	powers[0] = Wide(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].Mul(Wide(10))
	}
	return powers
}()

// Pow10 returns 10^n for n up to MaxPrecision.
func Pow10(n int) Int128 { return powersOfTen[n] }

// BigPow10 returns 10^n.
func BigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

// HasDigits reports whether x has at most the given number of digits.
func (x Int128) HasDigits(precision int) bool {
	magnitude := x.Abs()
	return magnitude.Hi >= 0 && magnitude.Compare(powersOfTen[precision]) < 0
}

// Rescale returns x*10^shift, rounded half away from zero, and whether it fits.
func (x Int128) Rescale(shift int) (Int128, bool) {
	switch {
	case shift == 0 || x == Int128{}:
		return x, true
	case shift > MaxPrecision:
		return Int128{}, false
	case shift > 0:
		return x.Mul(powersOfTen[shift])
	case shift < -MaxPrecision:
		return Int128{}, true
	}
	return x.DivRound(powersOfTen[-shift]), true
}

// DivRound returns x/y rounded half away from zero. y is not zero.
func (x Int128) DivRound(y Int128) Int128 {
	a, b := x.Abs(), y.Abs()
	if a.Hi != 0 || b.Hi != 0 {
		quotient, _ := FromBig(BigDivRound(x.Big(), y.Big()))
		return quotient
	}
	quotient, rest := Int128{Lo: a.Lo / b.Lo}, a.Lo%b.Lo
	if rest >= b.Lo-rest {
		quotient.Lo++
	}
	if (x.Hi < 0) != (y.Hi < 0) {
		return quotient.Neg()
	}
	return quotient
}

// BigDivRound returns x/y rounded half away from zero.
func BigDivRound(x, y *big.Int) *big.Int {
	quotient, rest := new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Lsh(rest, 1).CmpAbs(y) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(x.Sign()*y.Sign())))
	}
	return quotient
}

// AppendDecimal appends x/10^scale with exactly scale digits after the point.
func AppendDecimal(dst []byte, x Int128, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	magnitude := x.Abs()
	if magnitude.Hi == 0 && scale <= mostQuickScale {
		return appendScaled(dst, magnitude.Lo, scale)
	}
	var buffer [48]byte
	digits := buffer[:0]
	high, low := bits.Div64(uint64(magnitude.Hi), magnitude.Lo, powersOfTen[mostWordDigits].Lo)
	if high == 0 {
		digits = appendScaled(digits, low, 0)
	} else {
		digits = appendPadded(appendScaled(digits, high, 0), low, mostWordDigits)
	}
	whole := max(0, len(digits)-scale)
	dst = append(dst, digits[:whole]...)
	if whole == 0 {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(dst, '.')
		for range scale - len(digits) {
			dst = append(dst, '0')
		}
	}
	return append(dst, digits[whole:]...)
}

// ParseDecimal reads a plain decimal number and returns it with the type that its digits have.
func ParseDecimal(text string) (Int128, *Type, bool) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	whole, fraction, _ := strings.Cut(digits, ".")
	if whole == "" && fraction == "" {
		return Int128{}, nil, false
	}
	digits = strings.TrimLeft(whole, "0") + fraction
	if len(digits) > MaxPrecision || !AllDigits(digits) {
		return Int128{}, nil, false
	}
	var x Int128
	for _, digit := range digits {
		x, _ = x.Mul(Wide(10))
		x, _ = x.Add(Wide(int64(digit - '0')))
	}
	if negative {
		x = x.Neg()
	}
	return x, DecimalOf(len(digits), len(fraction)), true
}

// AllDigits reports whether text has nothing but ASCII digits.
func AllDigits(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// DecimalToFloat returns the real or double nearest to x/10^scale. Because it rounds once,
// equal numbers give equal results at any scale, which pruning relies on.
func DecimalToFloat(x Int128, scale int, to *Type) float64 {
	if n, ok := x.Int64(); ok && to.Kind == Double && scale <= 22 && n > -1<<53 && n < 1<<53 {
		return float64(n) / math.Pow10(scale)
	}
	f, _ := strconv.ParseFloat(string(AppendDecimal(nil, x, scale)), to.FloatBits())
	return f
}

// FloatBits returns 32 for a real and 64 otherwise.
func (t *Type) FloatBits() int {
	if t.Kind == Real {
		return 32
	}
	return 64
}
