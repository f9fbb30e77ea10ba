package orc

// unpackBulk unpacks a multiple of eight numbers from the start of dst and returns how many.
func unpackBulk([]int64, []byte, int, bool) int { return 0 }
