//go:build !purego

package orc

import "golang.org/x/sys/cpu"

// unpackPlan tells how to take eight numbers out of as many bytes as they have bits each.
// A pair of numbers comes from one load of 16 bytes. The assembly knows this layout.
type unpackPlan struct {
	loads   [4]int      // where each pair starts
	shuffle [8][8]uint8 // for each number, the bytes of its load that make a 64-bit word
	shift   [8]uint64   // the bits in that word before the number
}

var unpackPlans = func() (plans [65]unpackPlan) {
	for _, width := range bitWidths {
		plan := &plans[width]
		for i := range 8 {
			plan.loads[i/2], plan.shift[i] = (i&^1)*width/8, uint64(i*width%8)
			for b := range 8 {
				plan.shuffle[i][b] = uint8(i*width/8 - plan.loads[i/2] + 7 - b)
			}
		}
	}
	return plans
}()

// unpackBulk unpacks a multiple of eight numbers from the start of dst and returns how many.
// It leaves those whose loads would pass the end of src.
func unpackBulk(dst []int64, src []byte, width int, zigzag bool) int {
	plan := &unpackPlans[width]
	spare := len(src) - plan.loads[3] - 16
	if !cpu.X86.HasAVX2 || spare < 0 || len(dst) < 8 {
		return 0
	}
	eights := len(dst) / 8
	if (eights-1)*width > spare {
		eights = spare/width + 1
	}
	var signBits uint64
	if zigzag {
		signBits = 1
	}
	unpackAVX2(&dst[0], &src[0], eights, width, plan, signBits)
	return 8 * eights
}

//go:noescape
func unpackAVX2(dst *int64, src *byte, eights, width int, plan *unpackPlan, signBits uint64)
