// Package codectest makes inputs for the tests of decoders.
package codectest

import (
	"fmt"
	"math/rand/v2"
)

// Content returns up to so many bytes, in stretches that compress in different ways.
func Content(random *rand.Rand, most int) []byte {
	size := random.IntN(1 + most>>random.IntN(12))
	var data []byte
	for len(data) < size {
		data = appendStretch(data, random, len(data)+1+random.IntN(size))
	}
	return data[:size]
}

func appendStretch(data []byte, random *rand.Rand, end int) []byte {
	kind, spread := random.IntN(5), 1<<random.IntN(9)
	for len(data) < end {
		switch {
		case kind == 0:
			data = append(data, byte(random.IntN(spread)))
		case kind == 1:
			data = append(data, byte(random.ExpFloat64()*float64(spread)/8))
		case kind == 2:
			data = fmt.Appendf(data, "user%d@example.com,%d;", random.IntN(spread*spread), random.IntN(3))
		case len(data) == 0 || random.IntN(3) == 0:
			data = append(data, byte(random.Uint32()))
		default:
			distance := 1 + random.IntN(min(len(data), spread<<(8*(kind-3))))
			for range random.IntN(4 << random.IntN(9)) {
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data
}

// Damaged returns a copy of some bytes that is cut short, or has a few other bits.
func Damaged(random *rand.Rand, data []byte) []byte {
	damaged := append([]byte{}, data...)
	if len(data) == 0 || random.IntN(8) == 0 {
		return damaged[:random.IntN(1+len(data))]
	}
	for range 1 + random.IntN(2) {
		damaged[random.IntN(1+(len(data)-1)>>random.IntN(8))] ^= 1 << random.IntN(8)
	}
	return damaged
}

// Guarded returns a buffer, and a function that reports whether the bytes around it are untouched.
func Guarded(size int) (buffer []byte, isIntact func() bool) {
	const guard = 512
	all := make([]byte, guard+size+guard)
	return all[guard : guard+size : guard+size], func() bool {
		return [guard]byte(all) == [guard]byte{} && [guard]byte(all[guard+size:]) == [guard]byte{}
	}
}
