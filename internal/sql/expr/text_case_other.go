//go:build !amd64 || purego

package expr

func (letterCase) changeBlocks(_, _ []byte, _ bool) int { return 0 }
