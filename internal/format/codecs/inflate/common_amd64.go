//go:build !purego

package inflate

import "golang.org/x/sys/cpu"

var decodeCommon = func(d *Decoder, end int) {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2:
		decodeCommonPortable(d, end)
	case d.size < end && d.position>>3 < len(d.src)-inputMargin:
		decodeCommonAVX2(d, end)
	}
}

//go:noescape
func decodeCommonAVX2(d *Decoder, end int)
