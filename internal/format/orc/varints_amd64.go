//go:build !purego

package orc

import (
	"golang.org/x/sys/cpu"

	"github.com/minisql/minisql/internal/data/types"
)

func decodeVarints(dst []types.Int128, src []byte) (count, size int) {
	// The AMD processors that take hundreds of cycles for PEXT lack AVX-512.
	if cpu.X86.HasAVX512F && cpu.X86.HasBMI2 {
		return decodeVarintsBMI2(dst, src)
	}
	return decodeVarintsPortable(dst, src)
}

//go:noescape
func decodeVarintsBMI2(dst []types.Int128, src []byte) (count, size int)
