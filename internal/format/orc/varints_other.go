//go:build !amd64 || purego

package orc

import "github.com/minisql/minisql/internal/data/types"

func decodeVarints(dst []types.Int128, src []byte) (count, size int) {
	return decodeVarintsPortable(dst, src)
}
