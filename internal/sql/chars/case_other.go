//go:build !amd64 || purego

package chars

func (Case) changeBlocks(_, _ []byte, _ bool) int { return 0 }
