//go:build !purego

package orc

import (
	"golang.org/x/sys/cpu"

	"github.com/minisql/minisql/internal/data/types"
)

// decodeVarints may overwrite the values of dst that it does not count.
func decodeVarints(dst []types.Int128, src []byte) (count, size int) {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 {
		return decodeVarintsAVX2(dst, src)
	}
	return decodeVarintsPortable(dst, src)
}

//go:noescape
func decodeVarintsAVX2(dst []types.Int128, src []byte) (count, size int)
