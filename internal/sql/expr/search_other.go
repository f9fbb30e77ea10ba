//go:build !amd64 || purego

package expr

import "bytes"

// search is bytes.Index.
func search(text, needle []byte) int { return bytes.Index(text, needle) }
