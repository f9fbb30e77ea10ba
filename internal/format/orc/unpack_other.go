//go:build !amd64 || purego

package orc

func unpackBulk([]int64, []byte, int, bool) int { return 0 }
