//go:build !purego

package hindex

import "testing"

func TestPlacesAreExactWithoutAVX512(t *testing.T) {
	defer func(usual bool) { hasAVX512 = usual }(hasAVX512)
	hasAVX512 = false
	TestPlacesAreExactForEverySizeOfPage(t)
}
