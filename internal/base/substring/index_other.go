//go:build !amd64 || purego

package substring

import "bytes"

// Index is bytes.Index.
func Index(text, needle []byte) int { return bytes.Index(text, needle) }
