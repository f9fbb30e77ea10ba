package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
)

// Int128 is a signed 128-bit integer in two's complement.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Wide returns n as an Int128.
func Wide(n int64) Int128 { return Int128{Hi: n >> 63, Lo: uint64(n)} }

// Int64 returns x and whether it fits.
func (x Int128) Int64() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Compare returns -1, 0 or 1 as x is less than, equal to or greater than y.
func (x Int128) Compare(y Int128) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

// Add returns x+y and whether it fits.
func (x Int128) Add(y Int128) (Int128, bool) {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	hi := x.Hi + y.Hi + int64(carry)
	return Int128{hi, lo}, (x.Hi^hi)&(y.Hi^hi) >= 0
}

// Neg returns -x.
func (x Int128) Neg() Int128 {
	lo, borrow := bits.Sub64(0, x.Lo, 0)
	return Int128{-x.Hi - int64(borrow), lo}
}

// Abs returns the magnitude of x.
func (x Int128) Abs() Int128 {
	if x.Hi < 0 {
		return x.Neg()
	}
	return x
}

// Product returns a*b.
func Product(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{int64(hi) - a>>63&b - b>>63&a, lo}
}

// Mul returns x*y and whether it fits.
func (x Int128) Mul(y Int128) (Int128, bool) {
	a, b := x.Abs(), y.Abs()
	if a.Hi == 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	over, middle := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, middle, 0)
	product := Int128{int64(hi), lo}
	if (x.Hi < 0) != (y.Hi < 0) {
		product = product.Neg()
	}
	return product, b.Hi == 0 && over == 0 && carry == 0 && hi <= math.MaxInt64
}

// Big returns x as a big integer.
func (x Int128) Big() *big.Int {
	n := big.NewInt(x.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(x.Lo))
}

// FromBig returns n and whether it fits.
func FromBig(n *big.Int) (Int128, bool) {
	if n.BitLen() > 127 {
		return Int128{}, false
	}
	var raw [16]byte
	n.FillBytes(raw[:])
	x := Int128{int64(binary.BigEndian.Uint64(raw[:])), binary.BigEndian.Uint64(raw[8:])}
	if n.Sign() < 0 {
		x = x.Neg()
	}
	return x, true
}

// FromBigEndian reads a number in two's complement, and reports whether a decimal can have that many digits.
func FromBigEndian(data []byte) (Int128, bool) {
	var x Int128
	if len(data) > 0 && data[0] >= 0x80 {
		x = Wide(-1)
	}
	for _, b := range data {
		if x.Hi<<8>>8 != x.Hi {
			return x, false
		}
		x = Int128{Hi: x.Hi<<8 | int64(x.Lo>>56), Lo: x.Lo<<8 | uint64(b)}
	}
	return x, len(data) < 16 || x.HasDigits(MaxPrecision)
}
