package types

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
)

// edgeNumbers returns the neighbours of each power of two and of ten, and random numbers of every length.
func edgeNumbers() []int64 {
	numbers := []int64{math.MinInt64, math.MaxInt64}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 63 {
		for _, n := range []int64{1 << i, int64(math.Pow10(i % 19))} {
			numbers = append(numbers, n-1, n, n+1, -n)
		}
		for range 50 {
			numbers = append(numbers, int64(random.Uint64())>>i)
		}
	}
	return numbers
}

func TestTextOfExactNumbers(t *testing.T) {
	for _, n := range edgeNumbers() {
		if got := string(AppendInt([]byte("x"), n)); got != "x"+strconv.FormatInt(n, 10) {
			t.Fatalf("%d gives %s", n, got)
		}
		for scale := range MaxPrecision + 1 {
			x, _ := Wide(n).Mul(Wide(int64(1 + scale%3)))
			want := new(big.Rat).SetFrac(x.Big(), BigPow10(scale)).FloatString(scale)
			if got := string(AppendDecimal([]byte("x"), x, scale)); got != "x"+want {
				t.Fatalf("%s gives %s", want, got)
			}
		}
	}
}

func TestDoublesHaveTheDigitsOfStrconv(t *testing.T) {
	check := func(f float64) {
		if magnitude := math.Abs(f); magnitude < 1e-6 || magnitude >= 1e16 {
			return
		}
		want := strconv.FormatFloat(f, 'f', -1, 64)
		if !strings.Contains(want, ".") {
			want += ".0"
		}
		if got := string(AppendFloat(nil, f, 64)); got != want {
			t.Fatalf("%s gives %s", want, got)
		}
	}
	for _, n := range edgeNumbers() {
		for scale := range 23 {
			f := float64(n) / math.Pow10(scale)
			check(f)
			check(math.Nextafter(f, 0))
			check(math.Nextafter(f, 2*f))
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 500_000 {
		// Those with few bits lie halfway between two decimals.
		mantissa := (1<<52 | random.Uint64()>>12) &^ (1<<random.IntN(53) - 1)
		check(math.Ldexp(float64(mantissa), 2-random.IntN(76)))
	}
}

func TestTextOfTimes(t *testing.T) {
	nanos := []int64{0, 1, 10, 500_000, 120_000_000, 999_999_999}
	for days := int64(-730_000); days < 2_932_897; days += 29 {
		if got, want := string(AppendDate(nil, days)), Midnight(days).Format(time.DateOnly); got != want {
			t.Fatalf("%s gives %s", want, got)
		}
		x := Time(days*SecondsPerDay+days*days%SecondsPerDay, nanos[days&0xff%6])
		if got, want := string(AppendTimestamp(nil, x)), x.Time().Format("2006-01-02 15:04:05.999999999"); got != want {
			t.Fatalf("%s gives %s", want, got)
		}
	}
	if got := string(AppendTimestamp(nil, Time(2_932_897*SecondsPerDay, 0))); got != "+10000-01-01 00:00:00" {
		t.Errorf("got %s", got)
	}
}
