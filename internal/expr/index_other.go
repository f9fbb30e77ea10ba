package expr

import "bytes"

// index is bytes.Index.
func index(text, needle []byte) int { return bytes.Index(text, needle) }
