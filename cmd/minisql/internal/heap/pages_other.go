//go:build !linux

package heap

func mapPagesAfter([]byte) {}
